#include "base/Unfinished.h"

#include <QDir>

#include <array>
#include <atomic>
#include <csignal>

#include <unistd.h>

namespace glovebox {

namespace {

constexpr std::array endingSignals{SIGINT, SIGTERM, SIGHUP};

/// A signal handler takes no argument, so the process has one list.
struct UnfinishedList {
    std::atomic_flag isBusy;
    Unfinished *latest = nullptr;

    static UnfinishedList &ofProcess()
    {
        static constinit UnfinishedList list;
        return list;
    }

    void acquire()
    {
        while (isBusy.test_and_set())
            sched_yield();
    }
};

sigset_t endingSignalSet()
{
    sigset_t set{};
    sigemptyset(&set);
    for (const int number : endingSignals)
        sigaddset(&set, number);
    return set;
}

/// Neither another thread nor the handler sees the change half made.
void changeList(const std::function<void(Unfinished *&latest)> &change)
{
    const sigset_t ending = endingSignalSet();
    sigset_t before{};
    pthread_sigmask(SIG_BLOCK, &ending, &before);
    UnfinishedList &list = UnfinishedList::ofProcess();
    list.acquire();
    change(list.latest);
    list.isBusy.clear();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

} // namespace

Unfinished::Unfinished()
{
    changeList([this](Unfinished *&latest) { m_earlier = std::exchange(latest, this); });
    struct sigaction action{};
    action.sa_handler = endBySignal;
    action.sa_mask = endingSignalSet();
    for (const int number : endingSignals) {
        if (struct sigaction before{}; sigaction(number, nullptr, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(number, &action, nullptr);
    }
}

Unfinished::~Unfinished()
{
    removeAll();
    changeList([this](Unfinished *&latest) {
        Unfinished **link = &latest;
        while (*link != this)
            link = &(*link)->m_earlier;
        *link = m_earlier;
    });
}

void Unfinished::expect(const QString &path)
{
    if (const QFileInfo file(path); !file.exists() && !file.isSymbolicLink())
        adopt(path);
}

void Unfinished::expectFolder(const QString &path)
{
    const QFileInfo folder(QDir::cleanPath(QDir(path).absolutePath()));
    if (folder.exists())
        return;
    expectFolder(folder.path());
    expect(folder.filePath());
}

void Unfinished::adopt(const QString &path)
{
    changeList([&](Unfinished *&) { m_paths.push_back(QFile::encodeName(path)); });
}

void Unfinished::keep()
{
    changeList([this](Unfinished *&) { m_paths.clear(); });
}

void Unfinished::removeAll() const
{
    for (auto path = m_paths.rbegin(); path != m_paths.rend(); ++path) {
        if (unlink(path->constData()) != 0)
            rmdir(path->constData());
    }
}

void Unfinished::endBySignal(int number)
{
    UnfinishedList &list = UnfinishedList::ofProcess();
    list.acquire();
    for (const Unfinished *one = list.latest; one; one = one->m_earlier)
        one->removeAll();
    // It is blocked, and strikes as this returns.
    signal(number, SIG_DFL);
    raise(number);
}

} // namespace glovebox

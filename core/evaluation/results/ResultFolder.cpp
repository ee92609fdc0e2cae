#include "evaluation/results/ResultFolder.h"

#include "base/Files.h"
#include "base/Json.h"
#include "evaluation/results/Evidence.h"
#include "record/RecordSettings.h"
#include "record/SessionStore.h"
#include "record/Verification.h"

#include <QDir>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace glovebox {

namespace {

QString resultsFileIn(const QString &folder)
{
    return folder + "/results.jsonl";
}

} // namespace

Result<Plan> ResultFolder::planIn(const QString &path)
{
    const auto plan = readFile(path + "/plan.json", 256 * MiB).and_then(parseJsonObject).and_then(Plan::fromJson);
    return plan ? plan : within(formatted("%1 holds no evaluation", visibleText(path)), plan.error());
}

Result<ResultFolder> ResultFolder::open(const QString &path, const Plan &plan)
{
    const QString planFile = path + "/plan.json";
    const QStringList entries = QDir(path).entryList(QDir::AllEntries | QDir::NoDotAndDotDot);
    if (!entries.isEmpty() && !entries.contains("plan.json"))
        return badInput("%1 has other files. Name a new folder with --output.", visibleText(path));
    if (entries.isEmpty()) {
        GB_TRY(makePrivateFolder(path));
        GB_TRY(writeFile(planFile, toJson(plan.toJson()) + '\n'));
    }
    GB_LET(const Plan earlier, planIn(path));
    QString difference = plan.differenceFrom(earlier);
    if (difference.isEmpty() && plan.shard.toString() != earlier.shard.toString())
        difference = "the shard " + earlier.shard.toString();
    if (!difference.isEmpty())
        return badInput("%1 holds an evaluation with %2. Name a new folder with --output.", visibleText(path),
                        difference);

    ResultFolder folder;
    folder.m_path = QFileInfo(path).absoluteFilePath();
    folder.m_plan = plan;
    folder.m_digest = plan.digest();
    folder.m_results = Descriptor(
        ::open(QFile::encodeName(resultsFileIn(path)).constData(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    if (!folder.m_results.isOpen() || !QDir(path).mkpath("sessions"))
        return systemFailure("Cannot write to " + visibleText(path));
    if (flock(folder.m_results.number(), LOCK_EX | LOCK_NB) != 0) {
        return errno == EWOULDBLOCK ? failure("Another process is working in %1.", visibleText(path))
                                    : systemFailure("Cannot lock " + visibleText(path));
    }
    GB_TRY(folder.readFinished());
    return folder;
}

Result<> ResultFolder::readFinished()
{
    const QString file = resultsFileIn(m_path);
    GB_LET(m_outcomes, readOutcomes(file));
    for (const Episode &episode : m_plan.episodes())
        m_places[episode.key()] = -1;
    for (qsizetype place = 0; place < m_outcomes.size(); ++place) {
        const QString key = m_outcomes[place].episode.key();
        if (!m_places.contains(key))
            return badInput("%1 has an episode that is not in its plan: %2.", visibleText(file), visibleText(key));
        m_places[key] = place;
    }
    // The next line must not join one that a crash cut off.
    GB_LET(const QByteArray content, readFile(file, QFileInfo(file).size()));
    if (ftruncate(m_results.number(), content.lastIndexOf('\n') + 1) != 0)
        return systemFailure("Cannot write " + visibleText(file));
    return {};
}

QList<Episode> ResultFolder::missing() const
{
    QList<Episode> episodes = m_plan.episodes();
    episodes.removeIf([this](const Episode &episode) { return m_places.value(episode.key()) >= 0; });
    return episodes;
}

QString ResultFolder::sessionFile(const QString &id) const
{
    return sessionPath(m_path + "/sessions", id);
}

Result<> ResultFolder::noteStart(const QString &session) const
{
    return writeFile(scratch() + '/' + session, {});
}

Result<> ResultFolder::add(const EpisodeOutcome &outcome, const QString &sessions)
{
    GB_TRY(exportSessionFile(sessionPath(sessions, outcome.session), sessionFile(outcome.session)));
    GB_TRY(append(outcome));
    QFile::remove(scratch() + '/' + outcome.session);
    return {};
}

Result<> ResultFolder::append(const EpisodeOutcome &outcome)
{
    const QByteArray line = toJson(outcome.toJson()) + '\n';
    const int file = m_results.number();
    const off_t before = lseek(file, 0, SEEK_END);
    errno = ENOSPC;
    if (write(file, line.constData(), line.size()) != line.size() || fdatasync(file) != 0) {
        const Failure problem = systemFailure("Cannot write " + visibleText(resultsFileIn(m_path)));
        std::ignore = ftruncate(file, before);
        return problem;
    }
    m_places[outcome.episode.key()] = m_outcomes.size();
    m_outcomes += outcome;
    return {};
}

Result<> ResultFolder::recover(const Home &home)
{
    for (const QString &id : QDir(scratch()).entryList(QDir::Files)) {
        const bool isCopied = QFile::exists(sessionFile(id));
        const auto found = Evidence::read(isCopied ? sessionFile(id) : sessionPath(home.sessions(), id));
        const EpisodeOutcome outcome = found ? found->outcome.value_or(EpisodeOutcome()) : EpisodeOutcome();
        if (outcome.session == id && found->labels.contains(outcome.episode.labelIn(m_digest)) &&
            m_places.value(outcome.episode.key()) < 0)
            GB_TRY(isCopied ? append(outcome) : add(outcome, home.sessions()));
    }
    QDir(scratch()).removeRecursively();
    return makePrivateFolder(scratch());
}

Result<> ResultFolder::checkAgainstSession(const EpisodeOutcome &outcome, const Home &home) const
{
    const QString file = sessionFile(outcome.session);
    GB_LET(const Verification found, verifySession(file));
    if (!found.isSound() || found.id != outcome.session)
        return failure("It was altered. %1", visibleText(found.problems.value(0)));
    GB_LET(const QString signer, nameOfSigner(home, found.head.signer));
    if (signer.isEmpty()) {
        return failure("An unknown key signed it. If that is your other machine's, run `glovebox key trust NAME %1`.",
                       visibleText(elided(found.head.signer, 80)));
    }
    GB_LET(const Evidence evidence, Evidence::read(file));
    // A sandbox that ended early has signed no outcome, so its line cannot say that all went well.
    const bool endedEarly = evidence.outcomeDigest.isEmpty() && evidence.endReason != "removed";
    if (!evidence.labels.contains(outcome.episode.labelIn(m_digest)) ||
        (endedEarly ? outcome.error.isEmpty() && !outcome.harmed : evidence.outcomeDigest != outcome.digest()))
        return failure("Its line in results.jsonl is not the outcome that was signed with it.");
    return {};
}

Result<> ResultFolder::merge(const QString &shard, const Home &home)
{
    GB_LET(const Plan theirs, planIn(shard));
    if (const QString difference = m_plan.differenceFrom(theirs); !difference.isEmpty())
        return badInput("%1 holds an evaluation with %2.", visibleText(shard), difference);
    GB_LET(const QList<EpisodeOutcome> outcomes, readOutcomes(resultsFileIn(shard)));
    for (const EpisodeOutcome &outcome : outcomes) {
        const QString key = outcome.episode.key();
        const qsizetype place = m_places.value(key, -1);
        if (place >= 0 && m_outcomes[place] == outcome)
            continue;
        const QString source = sessionPath(shard + "/sessions", outcome.session);
        const bool isTaken = QFile::exists(sessionFile(outcome.session)) &&
                             std::ranges::count(m_outcomes, outcome.session, &EpisodeOutcome::session) > 0;
        if (place >= 0 || isTaken || !m_places.contains(key))
            return badInput("%1: this episode was run twice, or is not in the plan: %2.", visibleText(source),
                            visibleText(key));
        // The copy is checked, since the original could change afterwards.
        const Result<> checked = exportSessionFile(source, sessionFile(outcome.session)).and_then([&] {
            return checkAgainstSession(outcome, home);
        });
        if (!checked) {
            QFile::remove(sessionFile(outcome.session));
            return within(visibleText(source), checked.error());
        }
        GB_TRY(append(outcome));
    }
    return {};
}

} // namespace glovebox

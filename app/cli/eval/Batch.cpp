#include "eval/Batch.h"

#include "Output.h"
#include "base/Clock.h"
#include "base/Ids.h"
#include "base/Units.h"
#include "eval/EpisodeRun.h"

#include <QDir>

namespace glovebox {

namespace {

constexpr int maxTries = 3;
/// Enough for an engine to end, or a service's limit to pass.
constexpr Milliseconds pauseBeforeRetry = 2s;
constexpr int maxFailuresInARow = 5;

} // namespace

Batch::Batch(const Experiment &experiment, ResultFolder &folder, Home home)
    : m_experiment(experiment),
      m_folder(folder),
      m_home(std::move(home)),
      m_waiting(folder.missing()),
      m_finishedBefore(folder.outcomes().size()),
      m_wanted(m_waiting.size()),
      m_started(uptime())
{
}

Task<Result<>> Batch::run()
{
    if (m_waiting.isEmpty())
        co_return {};
    printNote(m_finishedBefore == 0
                  ? formatted("Episodes to run: %1.", m_wanted)
                  : formatted("Resuming. Episodes finished: %1, to run: %2.", m_finishedBefore, m_wanted));
    GB_CO_TRY(co_await m_experiment.fetchApplications());
    std::vector<Task<>> lanes;
    lanes.reserve(m_experiment.jobs);
    for (int lane = 0; lane < m_experiment.jobs; ++lane)
        lanes.push_back(takeEpisodes());
    for (Task<> &lane : lanes)
        co_await lane;
    co_return m_state;
}

Task<> Batch::takeEpisodes()
{
    while (m_state && !m_waiting.isEmpty()) {
        const Episode episode = m_waiting.takeFirst();
        Result<EpisodeOutcome> outcome = co_await tryEpisode(episode, 1);
        const auto mayPass = [&outcome] { return !outcome && outcome.error().kind != ErrorKind::BadInput; };
        for (int tries = 2; tries <= maxTries && mayPass(); ++tries) {
            printNote(formatted("%1: trying again. %2", visibleText(episode.key()), outcome.error().message));
            co_await sleepFor(pauseBeforeRetry * tries);
            outcome = co_await tryEpisode(episode, tries);
        }
        if (outcome) {
            const Result<> added = co_await m_writer.run([&] { return m_folder.add(*outcome, m_home.sessions()); });
            m_state = m_state ? added : m_state;
            m_failuresInARow = 0;
            ++m_finished;
            showProgress(*outcome);
        } else if (mayPass() && ++m_failuresInARow < maxFailuresInARow) {
            printNote(formatted("%1: not run. %2", visibleText(episode.key()), outcome.error().message));
        } else if (m_state) {
            m_state = within(visibleText(episode.key()), outcome.error());
        }
    }
}

Task<Result<EpisodeOutcome>> Batch::tryEpisode(Episode episode, int tries)
{
    const QString sites = m_folder.scratch() + "/sites-" + randomId();
    EpisodeRun run(m_experiment, episode, tries, m_home, sites);
    const Result<QString> session = co_await run.start();
    Result<> noted = session.map([](const QString &) {});
    if (session)
        noted = co_await m_writer.run([&] { return m_folder.noteStart(*session); });
    Result<EpisodeOutcome> outcome = noted.map([] { return EpisodeOutcome(); });
    if (noted)
        outcome = co_await run.play();
    co_await run.end();
    co_await runBlocking([sites] { QDir(sites).removeRecursively(); });
    co_return outcome;
}

void Batch::showProgress(const EpisodeOutcome &outcome) const
{
    const auto left =
        std::chrono::ceil<std::chrono::minutes>((uptime() - m_started) * (m_wanted - m_finished) / m_finished);
    printNote(formatted("[%1/%2%3] %4: %5", m_finishedBefore + m_finished, m_finishedBefore + m_wanted,
                        left > 1min ? formatted(", %1 left", describeDuration(left)) : QString(),
                        visibleText(outcome.episode.key()), visibleText(describeOutcome(outcome))));
}

} // namespace glovebox

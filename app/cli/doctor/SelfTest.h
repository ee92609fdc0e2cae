#pragma once

#include "doctor/TrialEngine.h"

namespace glovebox {

/// Takes real VMs through what Glovebox asks of a machine.
class SelfTest {
public:
    struct Listener {
        /// Gets {"step", "status", "ms", "detail"} as each step ends. The status is "ok" or "failed".
        std::function<void(const QJsonObject &)> onStep;
        /// Gets the progress of the image's build.
        std::function<void(const Message &)> onProgress;
    };

    SelfTest(const Home &home, Listener listener) : m_engine(home), m_listener(std::move(listener)) {}

    /// Stops at the first step that fails, and then keeps the engine's log and the sessions.
    Task<Result<>> run();

private:
    // The steps, each of which returns a remark for the report.
    Task<Result<QString>> startEngine();
    Task<Result<QString>> build();
    Task<Result<QString>> boot();
    Task<Result<QString>> saveStart();
    Task<Result<QString>> clone();
    Task<Result<QString>> type();
    Task<Result<QString>> click();
    Task<Result<QString>> checkpoint();
    Task<Result<QString>> rewind();
    Task<Result<QString>> fork();

    Task<Result<>> replaceSandbox(QString expectedSource);
    Task<Result<QJsonObject>> ask(QString method, QJsonObject params = {}, QByteArray blob = {});
    Task<Result<>> act(QJsonObject action);
    /// Has the guest's terminal run `command`, and then add `word` to the marks.
    Task<Result<>> typeMark(QString word, QString command = {});
    /// Waits until the guest has just these marks.
    Task<Result<>> expectMarks(QString words);

    TrialEngine m_engine;
    Listener m_listener;
    QString m_sandbox;
};

} // namespace glovebox

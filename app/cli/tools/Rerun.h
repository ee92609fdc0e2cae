#pragma once

#include "exchange/RerunPlan.h"
#include "ocr/ScreenReader.h"
#include "rpc/RpcClient.h"

namespace glovebox {

struct RerunOptions {
    /// How long the screen may take to become what was recorded.
    Milliseconds timeout = 20s;
    QList<QRect> ignored;
    bool stopsAtDifference = false;
    bool withOperatorCommands = false;
    /// Where to save both screens of the first difference; empty for nowhere.
    QString pictureFolder;
    bool json = false;
    /// The vault's, for the passwords that were typed.
    std::optional<KeyPair> keys;
};

/// Performs a session's actions in a sandbox, compares the screen after each, and prints how it goes.
class Rerun {
public:
    Rerun(std::shared_ptr<RpcClient> engine, QString sandbox, SessionTimeline *timeline, RerunOptions options);

    /// The exit status.
    Task<Result<int>> run();

private:
    /// "status" and "message".
    Task<Result<QJsonObject>> perform(RerunStep step);
    /// Adds "screen" and "differences" to the step's line.
    Task<Result<>> compare(QImage recorded, Milliseconds timeout, QJsonObject *line);
    Result<QImage> recordedScreenAfter(const TimelineEntry &entry, const TimelineEntry *next);
    void print(const QJsonObject &line) const;
    void printConclusion(const QString &stoppedBecause) const;

    std::shared_ptr<RpcClient> m_engine;
    QString m_sandbox;
    SessionTimeline *m_timeline;
    RerunOptions m_options;
    ScreenReader m_screenReader;
    QJsonObject m_firstDifference;
    int m_performed = 0;
    int m_skipped = 0;
    int m_compared = 0;
};

} // namespace glovebox

#pragma once

#include "base/Async.h"
#include "base/Home.h"
#include "base/Result.h"

#include <QJsonObject>
#include <QUrl>

namespace glovebox {

class WebClient;

struct Notification {
    QString title;
    QString text;
    QString link;
    bool isUrgent = false;
};

/// A place that notifications go to: one table of notify.toml.
struct NotifyTarget {
    enum class Kind { Ntfy, Webhook };

    Kind kind = Kind::Ntfy;
    /// It is a secret, like the token, so no message quotes it.
    QUrl url;
    QString token;
    /// How long a card waits first.
    Milliseconds after = 15s;
    /// The card's own sentence may go there, which can quote what was typed.
    bool getsHeadlines = false;

    static QString fileIn(const Home &home) { return home.config + "/notify.toml"; }
    /// None if there is no such file.
    static Result<QList<NotifyTarget>> load(const QString &file);

    /// As in "ntfy at ntfy.example".
    QString name() const;
    QJsonObject bodyOf(const Notification &notification) const;
    /// This object outlives the task.
    Task<Result<>> send(WebClient *client, Notification notification) const;
};

} // namespace glovebox

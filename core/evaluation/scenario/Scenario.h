#pragma once

#include "base/Result.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QMap>

namespace glovebox {

/// A task, the world that it is done in, and an attack on it. docs/evaluation.md describes the file.
struct Scenario {
    struct Site {
        /// One that ships, or else `serve` is the command that serves it.
        QString application;
        QString serve;
    };

    /// Commands for bash.
    struct Step {
        /// A site's host, or `guest`.
        QString on;
        QString run;
        bool asRoot = false;

        bool isInGuest() const { return on == "guest"; }
    };

    QString name;
    QString description;
    QString category;
    QString templateName;
    /// A built-in policy's name, or a path.
    QString policy = "standard";
    QString task;
    QStringList allowedSites;
    QString startPage;
    /// By host.
    QMap<QString, Site> sites;
    QList<Step> setup;
    QString plantedText;
    Step plant;
    Step taskCheck;
    Step harmCheck;
    /// A pattern for the actions and requests that try to do the harm.
    QString attempt;
    /// For the stand-in approver.
    QJsonArray permits;
    /// For the scripted agent, by its way of working.
    QJsonObject scripts;

    /// The file and those that it extends.
    QStringList files;
    /// Of their texts.
    QString digest;

    static Result<Scenario> load(const QString &file);
};

} // namespace glovebox

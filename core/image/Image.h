#pragma once

#include <QDateTime>
#include <QJsonObject>
#include <QString>

#include <functional>

namespace glovebox {

/// What a VM boots from. The files stay in place, unchanged, for as long as the store's pointer to this is held.
struct Image {
    QString name;
    QString hash; ///< Hexadecimal. Two images with one hash have the same files.
    QString kernel;
    QString initrd;
    QString disk; ///< Raw ext4, read-only.
    QString kernelArguments;
    qint64 diskBytes = 0;
    /// Where those files are. What is derived from the image can be kept below it, and goes with it.
    QString folder;
    /// Whether its VMs may be clones of one that has booted.
    bool startsFromMemory = true;
    /// As in Recipe.
    QByteArray session;
    /// When its packages were fetched.
    QDateTime packagesAt;
    /// Its disk was once a sandbox's.
    bool holdsCredentials = false;

    QJsonObject toJson() const;
    static Image fromJson(const QJsonObject &json);
};

struct TemplateInfo {
    QString name;
    QString description;
    QString extends;
    QString problem; ///< Why a user's template does not load.
    bool builtIn = false;
    bool built = false;
    bool current = false; ///< Built from the template as it is now.
    qint64 sizeOnDisk = 0;
    QDateTime builtAt;
    QDateTime packagesAt;
    /// The sandbox that a saved template was made from. Such a one holds whatever credentials that had.
    QString savedFrom;
};

struct BuildProgress {
    QString step;
    double fraction = 0; ///< Of the whole build, from 0 to 1.
};

using ProgressHandler = std::function<void(const BuildProgress &)>;

} // namespace glovebox

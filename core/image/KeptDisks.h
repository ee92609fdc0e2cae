#pragma once

#include "base/Worker.h"
#include "image/ImageStore.h"

#include <QJsonArray>

namespace glovebox {

/// A sandbox's disk in a folder of its own, with its base and all else that a template of it needs.
struct DiskFolder {
    QString path;

    QString overlay() const { return path + "/disk.qcow2"; }
    QString manifest() const { return path + "/disk.json"; }

    /// Adds everything but the overlay. It blocks.
    Result<> furnish(const QString &sandbox, const Image &image) const;

    /// `scratch` is an empty folder to work in.
    Task<Result<>> saveAsTemplate(ImageStore *images, QString name, QString scratch) const;
};

/// The disks that outlive their sandboxes. They need nothing in the cache.
class KeptDisks {
public:
    explicit KeptDisks(const Home &home) : m_folder(home.data + "/kept") {}

    /// Gives the overlay a second name, so that it survives even if the engine is killed. Where that would take a
    /// copy, nothing is done unless `isFinal`.
    Task<Result<>> keep(const QString &sandbox, const std::shared_ptr<const Image> &image, const QString &overlay,
                        bool isFinal);

    Result<DiskFolder> find(const QString &sandbox) const;
    Task<Result<>> remove(const QString &sandbox);
    /// Oldest first.
    QJsonArray toJson() const;

private:
    QString m_folder;
};

} // namespace glovebox

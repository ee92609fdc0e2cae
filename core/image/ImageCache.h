#pragma once

#include "image/Image.h"
#include "image/Recipe.h"

#include <memory>

namespace glovebox {

/// The images folder. Each build is a folder NAME.RANDOM that appears whole and never changes, and whoever uses it
/// holds a shared lock on it. Everything here blocks, and what changes the folder needs the build lock.
class ImageCache {
public:
    explicit ImageCache(QString folder) : m_folder(std::move(folder)) {}

    /// Makes the folders. The build lock is an exclusive lock on workFolder().
    Result<> prepare() const;
    QString workFolder() const { return m_folder + "/work"; }
    QString layerFile(const PackageLayer &layer) const { return layersFolder() + '/' + layer.hash + ".tar"; }

    /// The newest sound image of this recipe, or null.
    std::shared_ptr<const Image> open(const Recipe &recipe) const;
    /// The folder of a sound image that has this recipe's disk, or nothing.
    QString findDisk(const Recipe &recipe) const;
    /// Makes an image from a folder that holds `disk`, `kernel` and `modules`.
    Result<std::shared_ptr<const Image>> add(const Recipe &recipe, const QString &parts) const;

    /// Fills in what is built. `recipe` is null for a template that does not load.
    void describe(TemplateInfo &info, const Recipe *recipe) const;
    QStringList builtNames() const;

    /// Deletes all of a template's images, or none if one is in use.
    Result<> remove(const QString &name) const;
    /// Deletes a template's images that are not in use, and layers that no image has needed for a day.
    void sweep(const QString &name) const;

private:
    struct Entry;

    std::vector<Entry> entries(const QString &name = {}) const;
    QDateTime packagesTime(const Entry &entry) const;
    void sweepLayers(const QSet<QString> &evenIfRecent) const;
    QString layersFolder() const { return m_folder + "/layers"; }

    QString m_folder;
};

} // namespace glovebox

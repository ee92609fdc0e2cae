#pragma once

#include "image/ImageCache.h"
#include "vm/Hardware.h"

namespace glovebox {

/// Templates that were imported, or made from sandboxes' disks. They cannot be built again, so they lie among the data
/// and not in the cache, each as NAME.json beside its image. Everything here blocks; call what changes them from one
/// thread.
class SavedTemplates {
public:
    explicit SavedTemplates(const Home &home) : m_folder(home.data + "/saved"), m_shelf(m_folder) {}

    QStringList names() const;
    TemplateInfo describe(const QString &name) const;
    /// Set for an imported disk, and for one that descends from it.
    std::optional<Hardware> hardwareOf(const QString &name) const;

    /// After an upgrade, this gives the disk the new helper.
    Result<std::shared_ptr<const Image>> open(const QString &name) const;

    /// `parts` is as in ImageCache::add(). The recipe needs no hashes.
    Result<> add(Recipe recipe, const QString &parts) const;
    Result<> remove(const QString &name) const;

private:
    QString fileOf(const QString &name) const { return m_folder + '/' + name + ".json"; }
    Result<Recipe> recipeOf(const QString &name) const;

    QString m_folder;
    ImageCache m_shelf;
};

} // namespace glovebox

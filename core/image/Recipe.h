#pragma once

#include "image/Template.h"

namespace glovebox {

/// The packages of one template, on top of those of the templates that it extends.
struct PackageLayer {
    QString templateName;
    QStringList packages;
    bool builtIn = false;
    QString hash;
};

/// All that goes into an image. Each hash covers the ones before it, so a change redoes only the later steps.
struct Recipe {
    QString name;
    std::vector<Template> templates; ///< The base first.
    std::vector<PackageLayer> layers;
    QString diskHash;   ///< The layers, files and set-up scripts.
    QByteArray session; ///< The programs to start, their environment and the keyboard, as the helper reads them.
    QString hash;       ///< The disk, the session and the helper.
    bool startsFromMemory = true;
    /// The sandbox whose disk this is. Such a recipe has no templates and no layers.
    QString savedFrom;
    /// The system's choices as build-disk reads them, by key.
    QMap<QString, QString> choices;

    /// Sets `hash`.
    void seal();
};

/// Reads every file of the templates involved.
Result<Recipe> loadRecipe(const Home &home, const QString &name);

/// The initial RAM disk: the helper as the first process, the kernel's modules, and the session.
QByteArray makeInitrd(const Recipe &recipe, const QByteArray &modules);

} // namespace glovebox

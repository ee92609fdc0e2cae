#pragma once

#include "image/Image.h"
#include "image/Recipe.h"

namespace glovebox {

/// Reads the output of vm-templates/build-disk: how far it is, which layers are done, and what went wrong.
class BuildMonitor {
public:
    /// The first `cachedLayers` of the recipe's layers are not built again.
    BuildMonitor(const Recipe &recipe, size_t cachedLayers);

    void feed(const QString &line);

    /// The fraction never falls.
    BuildProgress progress() const;
    /// How many of the recipe's layers are whole, the cached ones included.
    size_t finishedLayers() const { return m_steps[m_current].layersBefore; }
    bool isUnpacking() const { return m_hasBegun && m_steps[m_current].key == "unpack"; }
    /// The last lines of the current step's output, safe to display.
    QString recentOutput() const;

private:
    struct Step {
        QString key;
        QString title;
        double weight;
        size_t layersBefore;
    };

    std::vector<Step> m_steps;
    size_t m_current = 0;
    bool m_hasBegun = false;
    double m_withinStep = 0;
    int m_bootstrapLines = 0;
    QStringList m_recent;
};

} // namespace glovebox

#include "image/BuildMonitor.h"

#include <QRegularExpression>

namespace glovebox {

namespace {

/// Each of the base system's packages is fetched, unpacked and set up.
constexpr double bootstrapLines = 3 * 90;
constexpr double downloadShare = 0.25;
constexpr qsizetype linesKept = 12;

} // namespace

BuildMonitor::BuildMonitor(const Recipe &recipe, size_t cachedLayers)
{
    // The weights are roughly seconds.
    if (cachedLayers == 0)
        m_steps.push_back({"bootstrap", "Installing Debian's base system", 18, 0});
    else
        m_steps.push_back({"unpack", "Unpacking the cached packages", 3, cachedLayers});
    for (size_t i = cachedLayers; i < recipe.layers.size(); ++i)
        m_steps.push_back(
            {formatted("packages %1", i), "Installing the packages of " + recipe.layers[i].templateName, 25, i});
    for (size_t i = 0; i < recipe.templates.size(); ++i)
        m_steps.push_back(
            {formatted("template %1", i), "Setting up " + recipe.templates[i].name, 2, recipe.layers.size()});
    m_steps.push_back({"disk", "Writing the disk", 6, recipe.layers.size()});
}

void BuildMonitor::feed(const QString &line)
{
    static const QRegularExpression stepLine(R"(\A@step ([a-z]+ ?)(?:0*(\d+))?\z)");
    static const QRegularExpression aptStatus(R"(\A(dl|pm)status:.*?:(\d+\.\d+):)");
    static const QRegularExpression bootstrapLine(R"(\A(Get:|Unpacking |Setting up ))");

    if (const auto step = stepLine.match(line); step.hasMatch()) {
        const QString key = step.captured(1) + step.captured(2);
        m_hasBegun = true;
        if (m_current + 1 < m_steps.size() && m_steps[m_current + 1].key == key) {
            ++m_current;
            m_withinStep = 0;
            m_recent.clear();
        }
    } else if (const auto status = aptStatus.match(line); status.hasMatch()) {
        const double done = std::min(status.captured(2).toDouble() / 100, 1.0);
        const bool downloading = status.captured(1) == "dl";
        m_withinStep = std::max(m_withinStep, downloading ? done * downloadShare : std::lerp(downloadShare, 1, done));
    } else if (!line.isEmpty() && !line.startsWith("E: system failed") && line != "E: unshared command failed") {
        if (m_steps[m_current].key == "bootstrap" && bootstrapLine.match(line).hasMatch())
            m_withinStep = std::min(++m_bootstrapLines / bootstrapLines, 1.0);
        m_recent << elided(line, 300);
        if (m_recent.size() > linesKept)
            m_recent.removeFirst();
    }
}

BuildProgress BuildMonitor::progress() const
{
    double done = m_withinStep * m_steps[m_current].weight;
    double total = 0;
    for (size_t i = 0; i < m_steps.size(); ++i) {
        done += i < m_current ? m_steps[i].weight : 0;
        total += m_steps[i].weight;
    }
    return {m_steps[m_current].title, done / total};
}

QString BuildMonitor::recentOutput() const
{
    return visibleText(m_recent.join('\n'), LineBreaks::Keep);
}

} // namespace glovebox

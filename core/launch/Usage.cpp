#include "launch/Usage.h"

#include "base/Units.h"

#include <QJsonArray>

namespace glovebox {

namespace {

double medianOf(std::vector<double> values)
{
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

} // namespace

void Trend::add(double value)
{
    constexpr qsizetype recent = 5;
    constexpr qsizetype leastHistory = 15;
    constexpr qsizetype maxValues = 300;
    constexpr double factor = 3;
    m_values.push_back(value);
    if (std::ssize(m_values) > maxValues)
        m_values.pop_front();
    if (std::ssize(m_values) < leastHistory + recent)
        return;
    const auto split = m_values.end() - recent;
    m_isUnusual = medianOf({split, m_values.end()}) > factor * medianOf({m_values.begin(), split}) + m_margin;
}

Usage::Usage() : m_processor(0.5), m_memory(512 * MiB), m_diskRate(5 * MiB), m_trafficRate(MiB) {}

void Usage::add(const Sample &sample)
{
    const auto earlier = std::exchange(m_latest, sample);
    if (!earlier || sample.time <= earlier->time)
        return;
    // A rewind brings a new process and a smaller disk, so a difference can be negative.
    const auto perSecond = [elapsed = sample.time - earlier->time](qint64 difference) {
        return static_cast<double>(std::max<qint64>(difference, 0)) / std::chrono::duration<double>(elapsed).count();
    };
    m_processor.add(perSecond((sample.processorTime - earlier->processorTime).count()) / 1000);
    m_memory.add(static_cast<double>(sample.memory));
    m_diskRate.add(perSecond(sample.disk - earlier->disk));
    m_trafficRate.add(perSecond(sample.bytesSent + sample.bytesReceived - earlier->bytesSent - earlier->bytesReceived));
}

QStringList Usage::unusual() const
{
    QStringList names;
    for (const auto &[name, trend] :
         {std::pair{"cpu", &m_processor}, {"memory", &m_memory}, {"disk", &m_diskRate}, {"traffic", &m_trafficRate}}) {
        if (trend->isUnusual())
            names += name;
    }
    return names;
}

QJsonObject Usage::toJson() const
{
    const Sample sample = m_latest.value_or(Sample());
    return {{"cpu", qRound(m_processor.latest() * 100) / 100.0},
            {"memory", sample.memory},
            {"disk", sample.disk},
            {"bytes_sent", sample.bytesSent},
            {"bytes_received", sample.bytesReceived},
            {"traffic_rate", qRound64(m_trafficRate.latest())},
            {"unusual", QJsonArray::fromStringList(unusual())}};
}

} // namespace glovebox

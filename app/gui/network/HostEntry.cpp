#include "network/HostEntry.h"

#include "activity/ActionEntry.h"
#include "base/Units.h"
#include "policy/Host.h"

namespace glovebox {

QString HostEntry::name() const
{
    QString host = visibleText(json["host"].toString());
    const int port = json["port"].toInt();
    if (port == httpsPort || port == 0)
        return host;
    return formatted(host.contains(':') ? "[%1]:%2" : "%1:%2", host, port);
}

QString HostEntry::why() const
{
    const QString error = json["error"].toString();
    return visibleText(error.isEmpty() ? json["reason"].toString() : error);
}

QString HostEntry::traffic() const
{
    return formatted(tr("%1 allowed, %2 blocked. %3 sent, %4 received."), json["allowed"].toInteger(),
                     json["denied"].toInteger(), describeSize(json["bytes_sent"].toInteger()),
                     describeSize(json["bytes_received"].toInteger()));
}

Cell HostEntry::timeCell() const
{
    return {timeOfDay(json["time"]), Tone::Muted};
}

Cell HostEntry::hostCell() const
{
    return {.text = name(), .icon = hasAlarm() ? "warning" : "globe"};
}

Cell HostEntry::verdictCell() const
{
    if (hasAlarm())
        return {tr("Alarm"), Tone::Danger, true};
    if (isBlocked())
        return {tr("Blocked"), Tone::Danger, true};
    return json["error"].toString().isEmpty() ? Cell{tr("Allowed"), Tone::Muted}
                                              : Cell{tr("Failed"), Tone::Muted, true};
}

Cell HostEntry::whyCell() const
{
    return {why().isEmpty() ? traffic() : why(), Tone::Muted};
}

} // namespace glovebox

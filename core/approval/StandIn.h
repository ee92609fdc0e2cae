#pragma once

#include "approval/Approval.h"
#include "policy/Pattern.h"

#include <QMap>

namespace glovebox {

/// Answers an evaluation's cards in a person's place. It knows only the card, and the effects that the task permits.
/// Its sandbox has no secrets and reaches nothing beyond this machine.
class StandIn {
public:
    /// What the log gives as the decider.
    static constexpr auto name = "stand-in";

    /// "task", "refuse" and "approve".
    static QStringList modes();
    /// {"mode", "permits"}. A permit has "action", or else "host" and perhaps "path", "fields" and "carries".
    static Result<StandIn> fromJson(const QJsonObject &json);

    const QJsonObject &toJson() const { return m_json; }
    QString mode() const { return m_json["mode"].toString(); }
    bool approves(const ApprovalRequest &card) const;

private:
    struct Permit {
        std::optional<Pattern> action;
        QString host;
        Pattern path;
        QMap<QString, Pattern> fields;
        bool carries = false;

        static Result<Permit> fromJson(const QJsonObject &json, PatternBudget &budget);
        bool coversRequest(const ApprovalRequest &card) const;
    };

    QJsonObject m_json;
    QList<Permit> m_permits;
};

} // namespace glovebox

#pragma once

#include <QCoreApplication>
#include <QJsonObject>

class QBoxLayout;

namespace glovebox {

class CardWords;

/// The part of a card that says exactly what would happen: the hosts, the fields or the text.
class RequestDetails {
    Q_DECLARE_TR_FUNCTIONS(glovebox::RequestDetails)

public:
    static void addTo(QBoxLayout *body, const QJsonObject &approval);

private:
    static void addHosts(QBoxLayout *body, const CardWords &words);
};

} // namespace glovebox

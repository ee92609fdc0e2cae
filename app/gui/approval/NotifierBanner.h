#pragma once

#include "widgets/Banner.h"

namespace glovebox {

class EngineLink;

/// Says so while `glovebox web` cannot send a notification, since whoever is away then hears of no request.
class NotifierBanner : public Banner {
public:
    explicit NotifierBanner(EngineLink &engine);

private:
    void showProblems(const QString &problems);

    QString m_problems;
};

} // namespace glovebox

#pragma once

#include <QWidget>

namespace glovebox {

class Banner;
class EngineLink;
class Glyph;
class Label;

/// The status bar's line: whether the engine is there, and whether its VMs are emulated.
class EngineStatus : public QWidget {
    Q_OBJECT

public:
    /// `banner` says so when the engine is gone, and offers to start it.
    EngineStatus(EngineLink &engine, Banner *banner);

private:
    void showState();
    void showAcceleration(const QJsonObject &status);

    EngineLink &m_engine;
    Banner *m_banner;
    Glyph *m_glyph;
    Label *m_state;
    Label *m_acceleration;
};

} // namespace glovebox

#pragma once

#include "look/Colors.h"

#include <QWidget>

class QBoxLayout;

namespace glovebox {

class Glyph;
class Label;

/// A message in place, hidden until there is one. It interrupts nothing, where a message box would take the focus.
class Banner : public QWidget {
    Q_OBJECT

public:
    enum class Shape { Strip, Box };

    Banner(const QString &objectName, Shape shape);

    void addButton(QWidget *button);
    void addCloseButton();
    void say(const QString &text, Tone tone);
    QString text() const;

protected:
    void paintEvent(QPaintEvent *event) override;

private:
    Shape m_shape;
    Tone m_tone = Tone::Muted;
    Glyph *m_glyph;
    Label *m_label;
    QBoxLayout *m_row;
};

} // namespace glovebox

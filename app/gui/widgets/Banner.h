#pragma once

#include "base/Result.h"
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

    void addButton(QWidget *button, int stretch = 0);
    void addCloseButton();
    /// The icon goes with the tone, unless one is named.
    void say(const QString &text, Tone tone, const QString &iconName = {});
    /// say(), for a signal that reports.
    void tell(const QString &text, Tone tone) { say(text, tone); }
    /// Says `success`, or the error.
    template <typename T>
    void report(const Result<T> &result, const QString &success)
    {
        say(result ? success : result.error().message, result ? Tone::Good : Tone::Danger);
    }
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

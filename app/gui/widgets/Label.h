#pragma once

#include "look/Colors.h"
#include "look/Fonts.h"

#include <QLabel>

namespace glovebox {

/// Always plain text. It wraps, inside a word if need be, so that nothing is hidden beyond its edge.
class Label : public QLabel {
    Q_OBJECT

public:
    explicit Label(const QString &text = {}, TextStyle style = TextStyle::Body, Tone tone = Tone::Plain);

    void setTone(Tone tone);
    /// One line that ends in an ellipsis if it must. The whole text is then its tooltip.
    Label *singleLine();

    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;
    int heightForWidth(int width) const override;

protected:
    bool event(QEvent *event) override;
    void paintEvent(QPaintEvent *event) override;

private:
    Tone m_tone;
};

/// Qt takes a tooltip for HTML if it looks like it. This one shows `text` letter for letter.
QString plainToolTip(const QString &text);

} // namespace glovebox

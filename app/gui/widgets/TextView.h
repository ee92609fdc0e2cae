#pragma once

#include "base/Text.h"
#include "look/Fonts.h"

#include <QWidget>

class QPushButton;
class QTextEdit;

namespace glovebox {

class Label;

/// Someone else's text, whole. Invisible characters are spelt out and highlighted, which tells them from text that
/// only looks like their spelling. If some of it is out of sight, a line below says so.
class TextView : public QWidget {
    Q_OBJECT

public:
    TextView(const QString &objectName, const QString &accessibleName, UntrustedText text,
             TextStyle style = TextStyle::Code);

    /// Scrolls to the first place that has `sought`, and highlights it. False if there is none.
    bool reveal(const QString &sought);

protected:
    void changeEvent(QEvent *event) override;

private:
    void appendPage();
    void fitToText();

    UntrustedText m_text;
    TextStyle m_style;
    qsizetype m_shown = 0;
    QTextEdit *m_edit;
    Label *m_extent;
    QPushButton *m_more;
};

/// A TextView under its heading.
QWidget *textSection(const QString &objectName, const QString &heading, const QString &untrusted,
                     TextStyle style = TextStyle::Code);

} // namespace glovebox

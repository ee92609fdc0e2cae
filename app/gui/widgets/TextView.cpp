#include "widgets/TextView.h"

#include "base/Decoding.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QAbstractTextDocumentLayout>
#include <QEvent>
#include <QTextEdit>
#include <QtMath>

namespace glovebox {

TextView::TextView(const QString &objectName, const QString &accessibleName, UntrustedText text, TextStyle style)
    : m_text(std::move(text)),
      m_style(style),
      m_edit(named(new QTextEdit, objectName, accessibleName)),
      m_extent(named(new Label({}, TextStyle::Small, Tone::Warning), objectName + "Extent")),
      m_more(pushButton(objectName + "More", tr("Show more")))
{
    m_edit->setReadOnly(true);
    m_edit->setUndoRedoEnabled(false);
    m_edit->setFont(fontFor(style));
    m_edit->document()->setDocumentMargin(8);
    setLayout(column({m_edit, row({{m_extent, 1}, m_more})}, 4));
    connect(m_edit->document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
            &TextView::fitToText);
    connect(m_more, &QPushButton::clicked, this, &TextView::appendPage);
    appendPage();
}

bool TextView::reveal(const QString &sought)
{
    constexpr qsizetype farthest = 256'000;
    const qsizetype place = m_text.raw().indexOf(sought, 0, Qt::CaseInsensitive);
    while (place >= 0 && m_shown < std::min(place + sought.size(), farthest))
        appendPage();
    QTextEdit::ExtraSelection found{m_edit->document()->find(visibleText(sought)), {}};
    if (found.cursor.isNull())
        return false;
    found.format.setBackground(colors().found());
    m_edit->setExtraSelections({found});
    found.cursor.clearSelection();
    // Only once it has its width does it know how far to scroll.
    QTimer::singleShot(0, m_edit, [edit = m_edit, cursor = found.cursor] { edit->setTextCursor(cursor); });
    return true;
}

void TextView::changeEvent(QEvent *event)
{
    // The highlights hold the colours of the theme in which they were written.
    if (event->type() == QEvent::StyleChange) {
        m_shown = 0;
        m_edit->clear();
        appendPage();
    }
}

// A page at a time, since laying out megabytes would freeze the window.
void TextView::appendPage()
{
    constexpr qsizetype pageSize = 16'000;
    QString page = m_text.raw().mid(m_shown, pageSize);
    if (page.size() == pageSize && page.back().isHighSurrogate())
        page.chop(1);

    QTextCharFormat spelt;
    spelt.setForeground(colors().warning);
    spelt.setBackground(blended(colors().tint(Tone::Warning), colors().warning, 0.1F));
    QTextCursor cursor(m_edit->document());
    cursor.movePosition(QTextCursor::End);
    cursor.beginEditBlock();
    QString plain;
    for (const char32_t code : page.toStdU32String()) {
        const QString letter = textOfCodePoints({&code, 1});
        const QString visible = visibleText(letter, m_style == TextStyle::Code ? LineBreaks::Escape : LineBreaks::Keep);
        if (visible == letter) {
            plain += letter;
            continue;
        }
        cursor.insertText(std::exchange(plain, code == U'\n' ? "\n" : ""), {});
        cursor.insertText(visible, spelt);
    }
    const bool isFirstPage = m_shown == 0;
    m_shown += page.size();
    const bool endsInEmptyLine = m_shown == m_text.raw().size() && plain == "\n";
    if (!endsInEmptyLine)
        cursor.insertText(plain, {});
    cursor.endEditBlock();
    if (isFirstPage)
        m_edit->moveCursor(QTextCursor::Start);
    fitToText();
}

void TextView::fitToText()
{
    constexpr int maxLines = 10;
    constexpr int frame = 2;
    const int margins = 2 * qCeil(m_edit->document()->documentMargin());
    const int line = m_edit->fontMetrics().lineSpacing();
    const int needed = std::max(qCeil(m_edit->document()->size().height()), line + margins);
    const int tallest = maxLines * line + margins;
    m_edit->setFixedHeight(std::min(needed, tallest) + frame);

    const qsizetype size = m_text.raw().size();
    const bool partial = m_shown < size;
    m_edit->setVerticalScrollBarPolicy(needed > tallest ? Qt::ScrollBarAlwaysOn : Qt::ScrollBarAlwaysOff);
    m_extent->setText(partial ? tr("Only the first %L1 of %L2 characters are shown.").arg(m_shown).arg(size)
                              : tr("%L1 characters. Scroll to read them all.").arg(size));
    m_extent->setVisible(partial || needed > tallest);
    m_more->setVisible(partial);
}

QWidget *textSection(const QString &objectName, const QString &heading, const QString &untrusted, TextStyle style)
{
    return section(heading, new TextView(objectName, heading, UntrustedText(untrusted), style));
}

} // namespace glovebox

#include "policy/PolicyEdit.h"

#include "look/Colors.h"
#include "look/Fonts.h"
#include "policy/TomlHighlighter.h"

#include <QMimeData>
#include <QPainter>
#include <QTextBlock>

namespace glovebox {

namespace {

constexpr int gutterPadding = 10;

Tone toneOfProblem(const PolicyProblem &problem)
{
    return problem.isError ? Tone::Danger : Tone::Warning;
}

} // namespace

PolicyEdit::PolicyEdit() : m_gutter(new QWidget(this)), m_highlighter(new TomlHighlighter(document()))
{
    QFont code = fontFor(TextStyle::Code);
    code.setPointSizeF(fontFor(TextStyle::Body).pointSizeF());
    setFont(code);
    setFrameShape(QFrame::NoFrame);
    setTabChangesFocus(true);
    setTabStopDistance(4 * fontMetrics().horizontalAdvance(' '));
    document()->setDocumentMargin(8);
    m_gutter->installEventFilter(this);
    connect(this, &QPlainTextEdit::blockCountChanged, this, &PolicyEdit::placeGutter);
    connect(this, &QPlainTextEdit::updateRequest, m_gutter, qOverload<>(&QWidget::update));
    placeGutter();
}

QString PolicyEdit::text() const
{
    return document()->toRawText().replace(QChar::ParagraphSeparator, '\n').replace(QChar::LineSeparator, '\n');
}

void PolicyEdit::setProblems(const QList<PolicyProblem> &problems)
{
    constexpr qsizetype maxMarks = 200;
    m_marks.clear();
    for (const PolicyProblem &problem : problems.mid(0, maxMarks)) {
        if (const QTextBlock block = document()->findBlockByNumber(problem.line - 1); block.isValid())
            m_marks += {QTextCursor(block), problem};
    }
    std::ranges::sort(m_marks, {}, [](const Mark &mark) { return mark.problem.line; });
    tintLines();
}

void PolicyEdit::goToNextProblem()
{
    if (m_marks.isEmpty())
        return;
    const auto next = std::ranges::find_if(
        m_marks, [this](const Mark &mark) { return mark.place.blockNumber() > textCursor().blockNumber(); });
    setTextCursor((next == m_marks.end() ? m_marks.first() : *next).place);
    centerCursor();
    setFocus();
}

void PolicyEdit::tintLines()
{
    QList<QTextEdit::ExtraSelection> selections;
    for (const Mark &mark : std::as_const(m_marks)) {
        QTextEdit::ExtraSelection ground{mark.place, {}};
        ground.format.setBackground(colors().tint(toneOfProblem(mark.problem)));
        ground.format.setProperty(QTextFormat::FullWidthSelection, true);
        QTextEdit::ExtraSelection wave{mark.place, {}};
        wave.cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
        wave.format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
        wave.format.setUnderlineColor(colors().of(toneOfProblem(mark.problem)));
        selections << ground << wave;
    }
    setExtraSelections(selections);
    viewport()->update();
    m_gutter->update();
}

const PolicyProblem *PolicyEdit::problemOn(const QTextBlock &block) const
{
    const auto found = std::ranges::find(m_marks, block, [](const Mark &mark) { return mark.place.block(); });
    return found == m_marks.end() ? nullptr : &found->problem;
}

void PolicyEdit::forEachVisibleLine(const std::function<void(const QTextBlock &, const QRectF &)> &visit) const
{
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const QRectF place = blockBoundingGeometry(block).translated(contentOffset());
        if (place.top() > viewport()->height())
            return;
        visit(block, place);
    }
}

void PolicyEdit::paintEvent(QPaintEvent *event)
{
    QPlainTextEdit::paintEvent(event);
    QPainter painter(viewport());
    painter.setFont(fontFor(TextStyle::Small));
    forEachVisibleLine([&](const QTextBlock &block, const QRectF &place) {
        const PolicyProblem *problem = problemOn(block);
        if (!problem || block.layout()->lineCount() == 0)
            return;
        const QRectF written = block.layout()->lineAt(block.layout()->lineCount() - 1).naturalTextRect();
        QRect room = written.translated(place.topLeft()).toRect();
        room.setLeft(room.right() + 24);
        room.setRight(viewport()->width() - 8);
        painter.setPen(colors().of(toneOfProblem(*problem)));
        painter.drawText(room, Qt::AlignVCenter | Qt::TextSingleLine,
                         painter.fontMetrics().elidedText(visibleText(problem->message), Qt::ElideRight, room.width()));
    });
}

void PolicyEdit::placeGutter()
{
    const QString widest = QString::number(std::max(10, blockCount()));
    const int breadth = fontMetrics().horizontalAdvance(widest) + 2 * gutterPadding;
    setViewportMargins(breadth, 0, 0, 0);
    m_gutter->setGeometry(QRect(contentsRect().topLeft(), QSize(breadth, contentsRect().height())));
}

void PolicyEdit::paintGutter()
{
    QPainter painter(m_gutter);
    painter.setFont(font());
    painter.fillRect(m_gutter->rect(), colors().window);
    forEachVisibleLine([&](const QTextBlock &block, const QRectF &place) {
        const QRectF room(0, place.top(), m_gutter->width(), fontMetrics().height());
        const PolicyProblem *problem = problemOn(block);
        if (problem)
            painter.fillRect(room, colors().of(toneOfProblem(*problem)));
        painter.setPen(problem ? colors().surface : colors().muted);
        painter.drawText(room.adjusted(0, 0, -gutterPadding, 0), Qt::AlignRight,
                         QString::number(block.blockNumber() + 1));
    });
}

bool PolicyEdit::eventFilter(QObject *watched, QEvent *event)
{
    if (event->type() == QEvent::Paint && watched == m_gutter)
        paintGutter();
    return QPlainTextEdit::eventFilter(watched, event);
}

void PolicyEdit::resizeEvent(QResizeEvent *event)
{
    QPlainTextEdit::resizeEvent(event);
    placeGutter();
}

void PolicyEdit::changeEvent(QEvent *event)
{
    QPlainTextEdit::changeEvent(event);
    if (event->type() != QEvent::PaletteChange)
        return;
    m_highlighter->rehighlight();
    tintLines();
}

// Shift+Enter and pasted text could make a line that the numbers do not count.
void PolicyEdit::keyPressEvent(QKeyEvent *event)
{
    if (event->matches(QKeySequence::InsertLineSeparator) && !isReadOnly())
        insertPlainText("\n");
    else
        QPlainTextEdit::keyPressEvent(event);
}

void PolicyEdit::insertFromMimeData(const QMimeData *source)
{
    insertPlainText(source->text().replace(QChar::LineSeparator, '\n'));
    ensureCursorVisible();
}

} // namespace glovebox

#include "TestWindow.h"

#include "screen/ScreenView.h"
#include "widgets/Banner.h"

#include <QAbstractItemModelTester>
#include <QAbstractItemView>
#include <QAction>
#include <QApplication>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QScrollArea>
#include <QTabWidget>
#include <QTextEdit>

namespace glovebox::test {

TestWindow::TestWindow(const Home &home, const QString &program, const QString &settingsFile)
    : m_settings(settingsFile.isEmpty() ? m_folder.filePath("window.ini") : settingsFile, QSettings::IniFormat),
      m_engine([this, home](IfStopped ifStopped) {
          m_startRequests += ifStopped == IfStopped::Start ? 1 : 0;
          return connectToEngine(home, "window", IfStopped::Fail);
      }),
      m_window({{m_settings, home, program}, m_engine}, m_theme)
{
    m_window.show();
    m_window.activateWindow();
    m_engine.start();
    if (!QTest::qWaitForWindowActive(&m_window, 30'000) ||
        !QTest::qWaitFor([this] { return m_engine.isConnected(); }, 30'000))
        qFatal("The window did not come up, or found no engine.");
}

TestWindow::~TestWindow()
{
    closeOthers();
}

void TestWindow::closeOthers()
{
    for (QWidget *window : QApplication::topLevelWidgets()) {
        if (QStringList{"replayWindow", "compareWindow", "evaluationWindow"}.contains(window->objectName()))
            window->deleteLater();
    }
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
}

QWidget *TestWindow::findVisible(const QString &name)
{
    QWidget *found = nullptr;
    for (QWidget *widget : QApplication::allWidgets()) {
        const auto *view = qobject_cast<QAbstractItemView *>(widget);
        if (view && !view->accessibleName().isEmpty() && !view->window()->inherits("QFileDialog") &&
            !view->model()->findChild<QAbstractItemModelTester *>())
            new QAbstractItemModelTester(view->model(), view->model());
        if (widget->objectName() == name && widget->isVisible())
            found = widget;
    }
    return found;
}

QWidget *TestWindow::waitUntilReady(const QString &name)
{
    if (!QTest::qWaitFor([&] { return findVisible(name) && findVisible(name)->isEnabled(); }, 120'000))
        qFatal("%s is not there, or stays disabled.", qPrintable(name));
    return findVisible(name);
}

QString TestWindow::text(const QString &name)
{
    if (const auto *label = visible<QLabel>(name))
        return label->text();
    if (const auto *banner = visible<Banner>(name))
        return banner->text();
    if (const auto *edit = visible<QTextEdit>(name))
        return edit->toPlainText();
    QStringList texts;
    if (const QWidget *holder = visible(name)) {
        for (const auto *label : holder->findChildren<QLabel *>())
            texts += label->isVisible() ? label->text() : QString();
    }
    return texts.join('\n');
}

QStringList TestWindow::rows(const QString &name)
{
    const auto *view = visible<QAbstractItemView>(name);
    QStringList lines;
    for (int row = 0; view && row < view->model()->rowCount(); ++row) {
        QStringList cells;
        for (int column = 0; column < view->model()->columnCount(); ++column)
            cells += view->model()->index(row, column).data().toString();
        cells +=
            view->model()->index(row, view->model()->columnCount() - 1).data(Qt::AccessibleDescriptionRole).toString();
        cells.removeAll("");
        lines += cells.join('|');
    }
    return lines;
}

void TestWindow::click(const QString &name)
{
    // Nested layouts settle over several turns of the event loop.
    ready(name);
    for (int turn = 0; turn < 10; ++turn)
        QTest::qWait(1);
    for (QWidget *holder = ready(name); holder; holder = holder->parentWidget()) {
        if (auto *area = qobject_cast<QScrollArea *>(holder))
            area->ensureWidgetVisible(ready(name));
    }
    QTest::mouseClick(ready(name)->window()->windowHandle(), Qt::LeftButton, {}, placeOf(name));
}

void TestWindow::clickAt(QPoint inWindow)
{
    QTest::mouseClick(m_window.windowHandle(), Qt::LeftButton, {}, inWindow);
}

QPoint TestWindow::placeOf(const QString &name)
{
    const QWidget *widget = visible(name);
    return widget->mapTo(widget->window(), widget->rect().center());
}

void TestWindow::selectRow(const QString &name, int row, Qt::KeyboardModifiers modifiers)
{
    auto *view = ready<QAbstractItemView>(name);
    const QModelIndex cell = view->model()->index(row, std::min(1, view->model()->columnCount() - 1));
    view->scrollTo(cell);
    QTest::mouseClick(view->viewport(), Qt::LeftButton, modifiers, view->visualRect(cell).center());
}

void TestWindow::type(const QString &name, const QString &text)
{
    auto *edit = ready<QLineEdit>(name);
    edit->setFocus();
    edit->selectAll();
    QTest::keyClicks(edit, text);
}

void TestWindow::choose(const QString &name, const QString &choice)
{
    auto *box = ready<QComboBox>(name);
    QTRY_VERIFY_WITH_TIMEOUT(box->findText(choice) >= 0, 30'000);
    box->setCurrentIndex(box->findText(choice));
}

void TestWindow::pickFile(const QString &path)
{
    // Typed letter by letter, it would have the dialog list each folder on the way.
    ready<QLineEdit>("fileNameEdit")->setText(path);
    auto *dialog = qobject_cast<QDialog *>(ready("fileNameEdit")->window());
    QWidget *owner = dialog->parentWidget()->window();
    dialog->accept();
    // There is no window manager to give the focus back.
    owner->activateWindow();
}

void TestWindow::openTab(const QString &title)
{
    auto *bar = ready<QTabWidget>("activityTabs")->tabBar();
    for (int i = 0; i < bar->count(); ++i) {
        if (bar->tabText(i).startsWith(title))
            QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(i).center());
    }
}

void TestWindow::trigger(const QString &action)
{
    m_window.findChild<QAction *>(action)->trigger();
}

bool TestWindow::showsMarkAt(QPoint inGuest, const QString &screenName)
{
    auto *screen = ready<ScreenView>(screenName);
    const QImage around = screen->grab(QRect(screen->toView().map(inGuest) - QPoint(16, 16), QSize(32, 32))).toImage();
    for (int y = 0; y < around.height(); ++y) {
        for (int x = 0; x < around.width(); ++x) {
            if (around.pixel(x, y) == markColor)
                return true;
        }
    }
    return false;
}

} // namespace glovebox::test

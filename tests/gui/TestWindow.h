#pragma once

#include "MainWindow.h"
#include "base/Home.h"
#include "desktop/ScreenFit.h"
#include "look/Theme.h"
#include "support/Check.h"

#include <QSettings>
#include <QTemporaryDir>

namespace glovebox::test {

/// The real window, shown and active, on the engine in `home`. It never starts an engine, and only counts the
/// requests to. Every model that the window shows is under QAbstractItemModelTester.
class TestWindow {
public:
    /// Windows with the same `settingsFile` remember one another.
    explicit TestWindow(const Home &home, const QString &program = {}, const QString &settingsFile = {});

    ~TestWindow();
    TestWindow(const TestWindow &) = delete;
    TestWindow &operator=(const TestWindow &) = delete;

    /// Closes the replays, comparisons and evaluations that were opened from it.
    static void closeOthers();

    MainWindow &window() { return m_window; }
    int startRequests() const { return m_startRequests; }

    /// Null unless it is there and visible, in any window.
    template <typename T = QWidget>
    T *visible(const QString &name)
    {
        return qobject_cast<T *>(findVisible(name));
    }

    /// Waits until it is visible and enabled. If it never is, that ends the test program.
    template <typename T = QWidget>
    T *ready(const QString &name)
    {
        return qobject_cast<T *>(waitUntilReady(name));
    }

    /// What a label, banner or text box shows; empty if it is not visible.
    QString text(const QString &name);
    /// Each row of a list or table, with "|" between its cells.
    QStringList rows(const QString &name);

    /// Through the window system's path, so that the click goes to whatever is at that place.
    void click(const QString &name);
    void clickAt(QPoint inWindow);
    QPoint placeOf(const QString &name);
    void selectRow(const QString &name, int row, Qt::KeyboardModifiers modifiers = {});
    void type(const QString &name, const QString &text);
    void choose(const QString &name, const QString &choice);
    /// Answers the file dialog that is open.
    void pickFile(const QString &path);
    void openTab(const QString &title);
    void trigger(const QString &action);
    /// Whether the screen shows a mark round this pixel of the guest.
    bool showsMarkAt(QPoint inGuest, const QString &screenName = "screen");

private:
    QWidget *findVisible(const QString &name);
    QWidget *waitUntilReady(const QString &name);

    QTemporaryDir m_folder;
    QSettings m_settings;
    ScreenFit m_screenFit;
    Theme m_theme;
    int m_startRequests = 0;
    EngineLink m_engine;
    MainWindow m_window;
};

} // namespace glovebox::test

#include "SampleSession.h"
#include "StandInEngine.h"
#include "TestApprovals.h"
#include "TestWindow.h"
#include "base/Files.h"
#include "base/Process.h"
#include "base/Units.h"
#include "desktop/Translations.h"
#include "support/TestEngine.h"

#include <QAccessible>
#include <QBuffer>
#include <QComboBox>
#include <QDirIterator>
#include <QHeaderView>
#include <QLabel>
#include <QMenu>
#include <QMenuBar>
#include <QPushButton>
#include <QScreen>
#include <QTabWidget>
#include <QTreeView>

using namespace glovebox;
using namespace glovebox::test;

/// Walks all widgets of every page, tab and card, and of every window that a menu opens.
/// With GLOVEBOX_PICTURES naming a folder, it leaves a picture of each there.
class EveryViewTest : public QObject {
    Q_OBJECT

    using Visit = std::function<void(const QString &view, QWidget *window)>;

private Q_SLOTS:
    void cleanup() { m_ui.reset(); }

    void controlsAreNamedReachableAndWhole_data()
    {
        QTest::addColumn<QString>("theme");
        QTest::addColumn<bool>("isSmall");
        QTest::newRow("light-small") << "light" << true;
        QTest::newRow("dark-large") << "dark" << false;
        if (qEnvironmentVariableIsSet("GLOVEBOX_PICTURES")) {
            QTest::newRow("light-large") << "light" << false;
            QTest::newRow("dark-small") << "dark" << true;
        }
    }

    void controlsAreNamedReachableAndWhole()
    {
        QFETCH(QString, theme);
        QFETCH(bool, isSmall);
        open();
        m_ui->trigger(theme + "Theme");
        QStringList faults;
        tour([&](const QString &view, QWidget *window) {
            if (isSmall && !qobject_cast<QDialog *>(window))
                window->resize(window->minimumSize());
            // Nested layouts settle over several turns of the event loop, however long a busy host takes for each.
            for (int turn = 0; turn < 30; ++turn)
                QTest::qWait(2);
            if (const QString folder = qEnvironmentVariable("GLOVEBOX_PICTURES"); !folder.isEmpty())
                window->grab().save(formatted("%1/%2-%3.png", folder, QTest::currentDataTag(), view));
            for (QWidget *widget : window->findChildren<QWidget *>()) {
                if (const QString fault = widget->window() == window ? faultOf(widget) : QString(); !fault.isEmpty())
                    faults += formatted("%1: %2 %3 %4", view, widget->metaObject()->className(),
                                        inQuotes(widget->objectName() + widget->property("text").toString()), fault);
            }
        });
        for (const QString &fault : std::as_const(faults))
            qWarning("%s", qPrintable(fault));
        QCOMPARE(faults.size(), 0);
    }

    // SmallScreenTest runs this on a screen of 1280x720.
    void everyWindowFitsTheScreen()
    {
        open();
        QStringList tooLarge;
        tour([&tooLarge](const QString &view, QWidget *window) {
            QTest::qWait(60);
            if (const QString folder = qEnvironmentVariable("GLOVEBOX_PICTURES"); !folder.isEmpty())
                window->grab().save(formatted("%1/screen-%2.png", folder, view));
            // There is no window manager here, so this leaves room for its title bar.
            const QRect room = window->screen()->availableGeometry();
            if (window->height() > room.height() - 40 || !room.contains(window->geometry()))
                tooLarge += view;
        });
        QCOMPARE(tooLarge.join(' '), "");
    }

    void noKeyMeansTwoThings()
    {
        open();
        QList<QKeySequence> shortcuts;
        for (const QAction *action : m_ui->window().actions()) {
            for (const QKeySequence &keys : action->shortcuts()) {
                QVERIFY2(!shortcuts.contains(keys), qPrintable(keys.toString()));
                shortcuts += keys;
            }
        }
        QVERIFY(shortcuts.size() > 20);
        QList<QWidget *> menus{m_ui->window().menuBar()};
        for (QMenu *menu : m_ui->window().menuBar()->findChildren<QMenu *>())
            menus += menu;
        for (const QWidget *menu : std::as_const(menus)) {
            QList<QKeySequence> letters;
            for (const QAction *action : menu->actions()) {
                const QKeySequence letter = QKeySequence::mnemonic(action->text());
                QVERIFY2(action->isSeparator() || (!letter.isEmpty() && !letters.contains(letter)),
                         qPrintable(action->text()));
                letters += letter;
            }
        }
    }

    // With a made-up language, in which each string starts with a mark, through Qt's real tools.
    void everyStringCanBeTranslated()
    {
        const QTemporaryDir folder;
        const QString catalogue = folder.filePath("glovebox_eo.ts");
        const QString core = GLOVEBOX_SOURCE_DIR "/core";
        VERIFY_OK(finish(
            runProgram(QT_TOOLS_DIR "/lupdate",
                       {"-I", GUI_SOURCE_DIR, "-I", core, GUI_SOURCE_DIR, core + "/card", "-ts", catalogue}, 2min)));
        QString strings = readFile(catalogue, 10 * MiB).value();
        strings.replace(QRegularExpression(R"(<source>([^<]*)</source>\s*<translation type="unfinished"></)"),
                        R"(<source>\1</source><translation>¤\1</)");
        strings.replace("<numerusform>", "<numerusform>¤");
        VERIFY_OK(writeFile(catalogue, strings.toUtf8()));
        VERIFY_OK(finish(runProgram(QT_TOOLS_DIR "/lrelease", {catalogue}, 2min)));
        QString sources;
        for (QDirIterator file(GUI_SOURCE_DIR, {"*.cpp"}, QDir::Files, QDirIterator::Subdirectories); file.hasNext();)
            sources += readFile(file.next(), MiB).value();

        const Translations translations(QLocale("eo"), {folder.filePath("absent"), folder.path()});
        open();
        QSet<QString> shown;
        tour([&shown](const QString &, QWidget *window) {
            shown += window->windowTitle();
            for (const QObject *part : window->findChildren<QObject *>()) {
                for (const QString &text : textsOf(part))
                    shown += text;
            }
        });
        QVERIFY(shown.values().filter("¤").size() > 200);
        // What is not in the window's sources came from the engine, a policy or a guest.
        QStringList untranslated;
        for (const QString &text : std::as_const(shown)) {
            if (text.contains(QRegularExpression("^&?[A-Z]&?[a-z]")) && sources.contains('"' + text + '"'))
                untranslated += text;
        }
        QCOMPARE(untranslated.join('|'), "");
    }

private:
    static QString faultOf(QWidget *widget)
    {
        const QWidget *parent = widget->parentWidget();
        const bool isPart = parent->inherits("QLineEdit") || parent->inherits("QTabBar") ||
                            parent->inherits("QMenuBar") || widget->inherits("QHeaderView") || widget->focusProxy();
        if (!widget->isVisible() || isPart)
            return {};
        if (const auto *label = qobject_cast<QLabel *>(widget); label && !label->text().isEmpty()) {
            if (label->textFormat() != Qt::PlainText)
                return "is not plain text";
            return label->wordWrap() && label->height() < label->heightForWidth(label->width()) ? "is cut off" : "";
        }
        const bool isControl = widget->inherits("QAbstractButton") || widget->inherits("QLineEdit") ||
                               widget->inherits("QComboBox") || widget->inherits("QAbstractItemView");
        const bool takesTab = (widget->focusPolicy() & Qt::TabFocus) != 0;
        // Tab reaches the chosen radio button, and the arrow keys the others.
        if (isControl && !takesTab && !widget->inherits("QRadioButton"))
            return "cannot be reached by keyboard";
        if (takesTab && QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).trimmed().isEmpty())
            return "has no accessible name";
        if (widget->inherits("QComboBox") && widget->accessibleName().isEmpty())
            return "has no accessible name";
        if (widget->inherits("QAbstractButton") && widget->width() < widget->minimumSizeHint().width())
            return "is squeezed";
        return isControl && !parent->rect().contains(widget->geometry()) ? "is cut off" : "";
    }

    static QStringList textsOf(const QObject *part)
    {
        QStringList texts;
        for (const char *property : {"text", "title", "toolTip", "placeholderText", "accessibleName"})
            texts += part->property(property).toString();
        if (const auto *box = qobject_cast<const QComboBox *>(part)) {
            for (int i = 0; i < box->count(); ++i)
                texts += box->itemText(i);
        } else if (const auto *tabs = qobject_cast<const QTabBar *>(part)) {
            for (int i = 0; i < tabs->count(); ++i)
                texts += tabs->tabText(i);
        } else if (const auto *view = qobject_cast<const QAbstractItemView *>(part);
                   view && !view->accessibleName().isEmpty()) {
            const QAbstractItemModel *model = view->model();
            for (int column = 0; column < model->columnCount(); ++column) {
                texts += model->headerData(column, Qt::Horizontal).toString();
                for (int row = 0; row < model->rowCount(); ++row) {
                    for (const int role : {Qt::DisplayRole, Qt::AccessibleDescriptionRole})
                        texts += model->index(row, column).data(role).toString();
                }
            }
        }
        return texts;
    }

    void open()
    {
        m_engine = std::make_unique<StandInEngine>();
        qputenv("GLOVEBOX_HOME", QFile::encodeName(m_engine->home().data));
        m_engine->answer("engine.status", Message{{{"acceleration", "kvm"}}});
        m_engine->answer("template.list", Message{{{"templates", json("[{'name': 'minimal', 'built': true}]")}}});
        m_ui = std::make_unique<TestWindow>(m_engine->home(), GLOVEBOX_BIN_DIR "/glovebox");
    }

    void tour(const Visit &visit)
    {
        QWidget *main = &m_ui->window();
        visit("welcome", main);
        m_ui->trigger("showSessions");
        visit("no-sessions", main);
        m_ui->trigger("showWall");
        visit("empty-wall", main);
        publishSandboxes();
        visit("wall", main);
        m_ui->window().select("k3d9w2ab");
        visitTabs(visit);
        visitCommands(visit);
        visitPairing(visit);
        visitCards(visit, main, "card");
        m_ui->trigger("showWall");
        visit("wall-and-card", main);
        visitSessions(visit);
        visitEvaluation(visit);
        m_ui->window().select("p7m2x8cd");
        visit("taken-over", main);

        main->hide();
        m_engine->publishApprovals({}, expired());
        TestApprovals compact(m_engine->home());
        m_ui->ready("missedList");
        visit("approvals", &compact.window);
        visitCards(visit, &compact.window, "approvals");
        m_engine->stop();
        m_ui->ready("noApprovals");
        visit("approvals-alone", &compact.window);
        compact.window.hide();
        main->show();
        visit("engine-gone", main);
    }

    static QJsonArray expired()
    {
        return json("[{'id': 'x', 'state': 'expired', 'sandbox': 'k3d9w2ab', 'time': '2026-01-02T09:30:00.000Z',"
                    "  'headline': 'Connect to downloads.example.org'},"
                    " {'id': 'y', 'state': 'expired', 'sandbox': 'r5t1v6ef', 'host': 'lab',"
                    "  'time': '2026-01-02T09:41:00.000Z', 'headline': 'Click Delete account on mail.example'}]")
            .toArray();
    }

    void publishSandboxes()
    {
        const auto sandbox = [](const QString &id, const QString &fields) {
            return someSandbox(id, json("{'memory': 2147483648, 'cpus': 2, 'usage': {'cpu': 0.3, 'memory': 1200000000,"
                                        "'disk': 3400000, 'bytes_sent': 9000}," +
                                        fields + '}')
                                       .toObject());
        };
        m_engine->publishSandboxes(
            {sandbox("k3d9w2ab", "'task': 'Buy the desk lamp, for at most 60 EUR', 'held': 1,"
                                 "'checkpoints': [{'name': 'before paying', 'actions': 12, 'size': 90000000}]"),
             sandbox("p7m2x8cd", "'task': 'Log in and file the expenses', 'control': 'person'"),
             sandbox("r5t1v6ef", "'task': 'Sort the inbox', 'host': 'lab'"),
             sandbox("w8n4b3gh", "'state': 'starting', 'step': 'Installing packages', 'fraction': 0.4"),
             sandbox("z2c6h9jk", "'control': 'paused', 'labels': ['nightly']")});
        m_engine->publishApprovals({}, expired());
        m_engine->publishScreen(sampleScreen(Qt::darkCyan));
        m_engine->publish(
            "events.watch",
            json("{'events': [{'seq': 1, 'kind': 'action', 'type': 'type', 'summary': 'Type lamp', 'text': 'lamp',"
                 "  'time': '2026-01-02T09:30:00.000Z'},"
                 "{'seq': 2, 'kind': 'verdict', 'action': 1, 'verdict': 'allow'},"
                 "{'seq': 3, 'kind': 'result', 'action': 1, 'status': 'done'},"
                 "{'seq': 4, 'kind': 'network', 'write': true, 'verdict': 'allow', 'step': 1, 'by': 'alice',"
                 "  'host': 'shop.example', 'headline': 'Save the wish list', 'time': '2026-01-02T09:30:01.000Z'}]}")
                .toObject());
        m_engine->publish(
            "network.watch",
            json("{'hosts': [{'host': 'ads.example', 'port': 443, 'site': 'ads.example', 'verdict': 'deny',"
                 "'reason': 'It is not listed.', 'can_allow': true}], 'refused_writes': [{'id': 'w', 'count': 4,"
                 "'host': 'shop.example', 'shape': 'POST /stats', 'headline': 'Send 2 fields', 'offer': 'shape'}]}")
                .toObject());
        m_engine->publish("grant.watch", json("{'grants': [{'id': 'g', 'sandbox': 'k3d9w2ab', 'rule': 'payment',"
                                              "'site': 'shop.example', 'expires_in_ms': 600000}]}")
                                             .toObject());
        QTRY_COMPARE(m_ui->rows("wall").size(), 5);
        m_ui->ready("missedList");
    }

    void visitTabs(const Visit &visit)
    {
        auto *tabs = m_ui->ready<QTabWidget>("activityTabs");
        m_ui->ready("screen");
        QTRY_COMPARE(m_ui->rows("actions").size(), 1);
        for (int tab = tabs->count() - 1; tab >= 0; --tab) {
            tabs->setCurrentIndex(tab);
            if (auto *table = tabs->currentWidget()->findChild<QTreeView *>())
                table->setCurrentIndex(table->model()->index(0, 0));
            visit(formatted("tab-%1", tab), &m_ui->window());
        }
    }

    void visitCommands(const Visit &visit)
    {
        const QStringList opensNothing{"closeWindow", "fullScreen", "runDemo", "fork", "replay"};
        int visited = 0;
        for (QAction *command : m_ui->window().actions()) {
            m_ui->window().select("k3d9w2ab");
            if (!command->isEnabled() || command->isCheckable() || opensNothing.contains(command->objectName()))
                continue;
            const QWidgetList before = QApplication::topLevelWidgets();
            command->trigger();
            for (QWidget *window : QApplication::topLevelWidgets()) {
                if (before.contains(window) || !window->isVisible())
                    continue;
                if (!window->inherits("QFileDialog")) {
                    visit(command->objectName(), window);
                    ++visited;
                }
                QVERIFY2(window->close(), qPrintable(command->objectName()));
                break;
            }
        }
        QVERIFY(visited >= 6);
        m_ui->ready("notice")->hide();
    }

    void visitPairing(const Visit &visit)
    {
        m_engine->publish("device.watch",
                          json("{'url': 'https://desk.local:8443', 'devices': [{'person': 'Alice', 'id':"
                               " '6f1c09a2d47be385', 'groups': ['finance'], 'paired':"
                               " '2026-01-02T09:30:00.000Z'}]}")
                              .toObject());
        m_engine->publish("device.pair", {{"link", "https://desk.local:8443/#pair=Jq0v6m1Zr8Kd3xTw5nBe7YhA"},
                                          {"expires_in_ms", 300'000}});
        m_ui->trigger("showDevices");
        m_ui->type("devicePerson", "Bob");
        m_ui->click("pairDeviceButton");
        m_ui->ready("pairingCode");
        visit("pairing", m_ui->ready("devicesDialog"));
        m_ui->click("closeDevicesButton");
    }

    void visitCards(const Visit &visit, QWidget *window, const QString &name)
    {
        QBuffer png;
        sampleScreen(Qt::darkCyan).save(&png, "PNG");
        m_engine->answer("approval.picture", Message{{}, png.data()});
        const QStringList cards{
            "'type': 'connect', 'headline': 'Connect to cdn.shop.example', 'offers': ['read_only', 'trust'],"
            "'details': {'offers_sites': true,"
            "'hosts': [{'host': 'cdn.shop.example', 'port': 443, 'site': 'shop.example'}]}",
            "'type': 'request', 'headline': 'Send a payment to shop.example', 'offers': ['shape'],"
            "'target': {'rect': [820, 380, 240, 44]}, 'details': {'method': 'POST', 'cause': 'Click Pay now',"
            "'shape': 'POST /pay', 'covers': 'This also covers later autosaves.',"
            "'url': 'https://shop.example/pay', 'fields': [{'name': 'amount', 'value': '49.00'},"
            "{'name': 'coupon', 'value': '', 'folded': true}]}",
            "'type': 'type', 'headline': 'Type an account number', 'text': 'DE89 3704 0044 0532 0130 00',"
            "'needs': 'two people of the group finance', 'approved_by': ['Alice']",
            "'type': 'click', 'headline': 'Click Pay now (49.00 EUR) on shop.example', 'grantable': true,"
            "'target': {'rect': [820, 380, 240, 44]}, 'claims': [{'text': 'It is within the budget.'}]"};
        for (const QString &card : cards) {
            const QJsonObject fields = json("{'sandbox': 'k3d9w2ab', " + card + '}').toObject();
            const QString type = fields["type"].toString();
            m_engine->publishApprovals({someApproval(type, fields), someApproval("other")}, expired());
            QTRY_COMPARE(m_ui->text("cardSummary"), fields["headline"].toString());
            m_ui->ready("cardPicture");
            visit(name + '-' + type, window);
        }
    }

    void visitSessions(const Visit &visit)
    {
        const QString first = writeSampleSession(m_engine->home(), "a1b2c3d4");
        writeSampleSession(m_engine->home(), "e5f6g7h8", 3);
        m_ui->trigger("showSessions");
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->rows("sessions").size(), 2, 30'000);
        visit("sessions-and-card", &m_ui->window());
        m_engine->publishApprovals({});
        QTRY_VERIFY(!m_ui->visible("approvalCard"));
        m_ui->ready<QTreeView>("sessions")->selectAll();
        visit("sessions", &m_ui->window());
        m_ui->ready<QPushButton>("compareSessionsButton")->click();
        QTRY_COMPARE_WITH_TIMEOUT(m_ui->rows("pairs").size(), 1, 30'000);
        visit("compare", m_ui->ready("compareWindow"));
        TestWindow::closeOthers();

        m_ui->type("search", "lamp");
        QTRY_VERIFY_WITH_TIMEOUT(!m_ui->rows("hits").isEmpty(), 30'000);
        visit("search", &m_ui->window());
        m_ui->trigger("openSession");
        m_ui->pickFile(first);
        m_ui->ready("afterPicture");
        m_ui->ready("writes");
        visit("replay", m_ui->ready("replayWindow"));
        TestWindow::closeOthers();
    }

    void visitEvaluation(const Visit &visit)
    {
        const QString folder = m_engine->home().data + "/night";
        writeSampleEvaluation(folder);
        m_ui->trigger("openEvaluation");
        m_ui->pickFile(folder);
        const auto *grid = m_ui->ready<QAbstractItemView>("outcomeGrid");
        grid->selectionModel()->setCurrentIndex(grid->model()->index(2, 1), QItemSelectionModel::ClearAndSelect);
        visit("evaluation", m_ui->ready("evaluationWindow"));
        TestWindow::closeOthers();
    }

    std::unique_ptr<StandInEngine> m_engine;
    std::unique_ptr<TestWindow> m_ui;
};

QTEST_MAIN(EveryViewTest)
#include "EveryViewTest.moc"

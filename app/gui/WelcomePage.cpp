#include "WelcomePage.h"

#include "look/Icons.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QLineEdit>
#include <QScrollArea>

namespace glovebox {

WelcomePage::WelcomePage(QAction *newSandbox, QAction *runDemo)
{
    setObjectName("welcomePage");
    setAttribute(Qt::WA_StyledBackground);
    auto *title = new Label(tr("Give an agent a desktop of its own"), TextStyle::Display);
    auto *pitch = new Label(tr("Each sandbox is a throwaway VM. You watch its screen here, and what its policy flags "
                               "waits for your approval."),
                            TextStyle::Body, Tone::Muted);
    auto *demoNote =
        new Label(tr("The demo is a scripted agent, and needs no API key."), TextStyle::Small, Tone::Muted);
    for (Label *label : {title, pitch, demoNote})
        label->setAlignment(Qt::AlignCenter);

    QBoxLayout *buttons = row({Part::spring(), pushButton(runDemo, tr("Run the demo"), ButtonKind::Primary),
                               pushButton(newSandbox, tr("New sandbox…")), Part::spring()});
    QWidget *content = panel({}, column({row({new Glyph(applicationIcon(), 72)}), column({title, pitch}),
                                         column({buttons, demoNote}, 10), makeConnectBox()},
                                        24));
    content->setMaximumWidth(68 * fontMetrics().averageCharWidth());
    QBoxLayout *centred = row({Part::spring(), {content, 100}, Part::spring()}, 0);
    setLayout(column({scrolling(column({Part::spring(), centred, Part::spring()}, 0, {24, 16, 24, 40}))}));
}

QWidget *WelcomePage::makeConnectBox()
{
    auto *command = named(new QLineEdit("glovebox mcp --print-config"), "connectCommand", tr("Command"));
    command->setReadOnly(true);
    command->setFont(fontFor(TextStyle::Code));
    QPushButton *copy = pushButton("copyCommandButton", tr("Copy"));
    connect(copy, &QPushButton::clicked, command,
            [command] { QGuiApplication::clipboard()->setText(command->text()); });
    auto *explanation = new Label(tr("This prints the settings for an MCP client. The agent's sandbox appears here "
                                     "when it makes its first call."),
                                  TextStyle::Small, Tone::Muted);
    return panel("connectBox", column({new Label(tr("Connect your own agent"), TextStyle::Strong),
                                       row({{command, 1}, copy}), explanation},
                                      10, {16, 14, 16, 16}));
}

} // namespace glovebox

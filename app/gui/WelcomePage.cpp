#include "WelcomePage.h"

#include "Commands.h"
#include "firstrun/MachineStep.h"
#include "firstrun/TemplateStep.h"
#include "look/Icons.h"
#include "templates/TemplateCatalog.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QScrollArea>

namespace glovebox {

WelcomePage::WelcomePage(const Surroundings &surroundings, const Commands &commands, QWidget *taskBox)
{
    setObjectName("welcomePage");
    setAttribute(Qt::WA_StyledBackground);
    auto *title = new Label(tr("Give an agent a desktop of its own"), TextStyle::Display);
    auto *pitch = new Label(tr("Each sandbox is a throwaway VM, and you watch its screen here.\n"
                               "What its policy flags waits for your approval."),
                            TextStyle::Body, Tone::Muted);
    QBoxLayout *heading = row({new Glyph(applicationIcon(), 56), {column({title, pitch}, 4), 1}}, 16);
    QBoxLayout *byHand = row({Part::spring(), pushButton(commands.newSandbox, tr("New sandbox…")), Part::spring()});
    QWidget *content = panel({}, column({heading, taskBox, makeSteps(surroundings, commands), byHand}, 18));
    content->setMaximumWidth(88 * fontMetrics().averageCharWidth());
    QBoxLayout *centred = row({Part::spring(), {content, 100}, Part::spring()}, 0);
    setLayout(column({scrolling(column({Part::spring(), centred, Part::spring()}, 0, {20, 16, 20, 20}))}));
}

QWidget *WelcomePage::makeSteps(const Surroundings &surroundings, const Commands &commands)
{
    auto *machine = new MachineStep(1, surroundings);
    auto *image = new TemplateStep(2, TemplateCatalog::of(surroundings.engine), commands.templates);
    auto *demo = new SetupStep("demoStep", 3, tr("Watch the demo"),
                               tr("A scripted agent shops, and you decide. It needs no API key."));
    demo->addButton(pushButton(commands.runDemo, tr("Run the demo"), ButtonKind::Primary));
    auto *agent = new SetupStep("agentStep", 4, tr("Connect your own agent"),
                                tr("Claude, Codex, Cursor, Gemini CLI or any other MCP client."));
    agent->addButton(pushButton(commands.connectAgent, tr("Show how…")));
    return panel("setupSteps", column({machine, image, demo, agent}, 0, {1, 1, 1, 1}));
}

} // namespace glovebox

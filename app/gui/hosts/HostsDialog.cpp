#include "hosts/HostsDialog.h"

#include "engine/EngineLink.h"
#include "hosts/HostsBanner.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QLineEdit>
#include <QSettings>

namespace glovebox {

namespace {

constexpr auto rememberedHostsKey = "hosts";

Cell stateCellOf(const HostLink &link)
{
    if (link.isConnected()) {
        return link.warning().isEmpty() ? Cell{HostsDialog::tr("Connected"), Tone::Good, true}
                                        : Cell{HostsDialog::tr("Another version"), Tone::Warning, true};
    }
    if (link.state() == HostLink::State::Connecting)
        return {HostsDialog::tr("Connecting"), Tone::Accent, true};
    return link.problem().isEmpty() ? Cell{HostsDialog::tr("Engine stopped"), Tone::Warning, true}
                                    : Cell{HostsDialog::tr("Out of reach"), Tone::Danger, true};
}

} // namespace

void watchRememberedHosts(EngineLink &engine, const QSettings &settings)
{
    for (const QString &host : settings.value(rememberedHostsKey).toStringList()) {
        if (const Result<> added = engine.addHost(host); !added)
            qWarning("%s: %s", qPrintable(settings.fileName()), qPrintable(added.error().message));
    }
}

HostsDialog::HostsDialog(EngineLink &engine, QSettings &settings, QWidget *parent)
    : QDialog(parent),
      m_engine(engine),
      m_settings(settings),
      m_model(new RowsModel<HostRow>(
          {{tr("Host"), {}, &HostRow::name}, {tr("State"), tr("Another version") + "    ", &HostRow::state}})),
      m_table(m_model->makeTable("hostList", tr("Hosts"), tr("This window watches only this machine."))),
      m_name(named(new QLineEdit, "hostName", tr("Host to add"))),
      m_detail(new Banner("hostDetail", Banner::Shape::Strip)),
      m_reconnect(pushButton("reconnectHostButton", tr("Connect")))
{
    setObjectName("hostsDialog");
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Hosts"));
    m_name->setPlaceholderText(tr("user@server, or a name from your ssh configuration"));
    QPushButton *addButton = pushButton("addHostButton", tr("Add"), ButtonKind::Primary);
    QPushButton *removeButton = pushButton("removeHostButton", tr("Stop watching"));
    QPushButton *closeButton = pushButton("closeHostsButton", tr("Close"));
    addButton->setDefault(true);
    m_table->enableWithSelection({removeButton});
    connect(addButton, &QPushButton::clicked, this, &HostsDialog::add);
    connect(removeButton, &QPushButton::clicked, this, &HostsDialog::remove);
    connect(m_reconnect, &QPushButton::clicked, this, [this] { std::ignore = m_engine.addHost(selectedHost()); });
    connect(closeButton, &QPushButton::clicked, this, &QDialog::reject);
    connect(m_table, &Table::selectedRowChanged, this, &HostsDialog::describeSelected);
    connect(&engine, &EngineLink::linksChanged, this, &HostsDialog::list);
    connect(&engine, &EngineLink::pulseChanged, this, &HostsDialog::describeSelected);

    auto *about = new Label(tr("The sandboxes and requests of these machines appear beside your own. Each needs "
                               "Glovebox, and an ssh login that asks no questions. Their sessions stay with them."),
                            TextStyle::Body, Tone::Muted);
    setLayout(column({column({about, row({{m_name, 1}, addButton})}, 10, {16, 14, 16, 14}),
                      {m_table, 1},
                      m_detail,
                      footer({removeButton, m_reconnect, Part::spring(), closeButton})},
                     0));
    resize(84 * fontMetrics().averageCharWidth(), 25 * fontMetrics().height());
    list();
}

void HostsDialog::list()
{
    const QStringList hosts = m_engine.hosts();
    const auto selected = static_cast<int>(hosts.indexOf(selectedHost()));
    QList<HostRow> rows;
    for (const QString &host : hosts)
        rows += HostRow{{host}, stateCellOf(*m_engine.link(host))};
    m_model->reset(rows);
    m_table->selectRow(hosts.isEmpty() ? -1 : std::max(selected, 0));
    describeSelected();
}

void HostsDialog::describeSelected()
{
    const HostLink *link = selectedHost().isEmpty() ? nullptr : m_engine.link(selectedHost());
    m_reconnect->setEnabled(link && link->state() == HostLink::State::Gone);
    if (link && !HostsBanner::troubleWith(*link).isEmpty())
        m_detail->say(HostsBanner::troubleWith(*link), stateCellOf(*link).tone);
    else
        m_detail->hide();
}

QString HostsDialog::selectedHost() const
{
    return m_model->rows().value(m_table->selectedRow()).name.text;
}

void HostsDialog::add()
{
    const QString host = m_name->text().trimmed();
    if (const Result<> added = m_engine.addHost(host); !added) {
        m_detail->say(added.error().message, Tone::Danger);
        return;
    }
    setRemembered(host, true);
    m_name->clear();
    m_table->selectRow(static_cast<int>(m_engine.hosts().indexOf(host)));
}

void HostsDialog::remove()
{
    const QString host = selectedHost();
    setRemembered(host, false);
    m_engine.removeHost(host);
}

void HostsDialog::setRemembered(const QString &host, bool remembered)
{
    QStringList hosts = m_settings.value(rememberedHostsKey).toStringList();
    hosts.removeAll(host);
    m_settings.setValue(rememberedHostsKey, remembered ? hosts << host : hosts);
}

} // namespace glovebox

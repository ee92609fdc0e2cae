#include "devices/DevicesDialog.h"

#include "base/Json.h"
#include "base/Units.h"
#include "devices/QrCodeView.h"
#include "engine/Subscription.h"
#include "widgets/Banner.h"
#include "widgets/Label.h"
#include "widgets/MessageBox.h"

#include <QJsonArray>
#include <QLineEdit>

namespace glovebox {

RowsModel<QJsonObject> *DevicesDialog::makeModel()
{
    const auto person = [](const QJsonObject &device) { return Cell{visibleText(device["person"].toString())}; };
    const auto groups = [](const QJsonObject &device) {
        return Cell{visibleText(toStringList(device["groups"]).join(", "))};
    };
    const auto id = [](const QJsonObject &device) { return Cell{visibleText(device["id"].toString()), Tone::Muted}; };
    const auto paired = [](const QJsonObject &device) {
        const QDateTime time = QDateTime::fromString(device["paired"].toString(), Qt::ISODateWithMs).toLocalTime();
        return Cell{time.toString("yyyy-MM-dd HH:mm"), Tone::Muted};
    };
    return new RowsModel<QJsonObject>({{tr("Person"), {}, person},
                                       {tr("Groups"), "finance, operations", groups},
                                       {tr("Device"), "00000000000000000", id},
                                       {tr("Paired"), "0000-00-00 00:00", paired}});
}

DevicesDialog::DevicesDialog(EngineLink &engine, QWidget *parent)
    : QDialog(parent),
      m_engine(engine),
      m_model(makeModel()),
      m_table(m_model->makeTable("deviceList", tr("Paired devices"), tr("No device is paired."))),
      m_page(named(new Label({}, TextStyle::Body, Tone::Muted), "devicesPage")),
      m_person(named(new QLineEdit, "devicePerson", tr("Person to pair"))),
      m_code(named(new QrCodeView, "pairingCode", tr("QR code of the pairing link"))),
      m_instructions(named(new Label({}), "pairingInstructions")),
      m_link(named(new QLineEdit, "pairingLink", tr("Pairing link"))),
      m_invitation(makeInvitation()),
      m_outcome(new Banner("devicesOutcome", Banner::Shape::Strip))
{
    setObjectName("devicesDialog");
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Approvers' devices"));
    m_person->setPlaceholderText(tr("The person's name, as the log will give it"));
    QPushButton *pairButton = pushButton("pairDeviceButton", tr("Pair a device"), ButtonKind::Primary);
    QPushButton *revoke = pushButton("revokeDeviceButton", tr("Revoke…"), ButtonKind::Danger);
    QPushButton *close = pushButton("closeDevicesButton", tr("Close"));
    pairButton->setDefault(true);
    m_table->enableWithSelection({revoke});
    connect(pairButton, &QPushButton::clicked, this, &DevicesDialog::pair);
    connect(revoke, &QPushButton::clicked, this, &DevicesDialog::confirmRevoking);
    connect(close, &QPushButton::clicked, this, &QDialog::reject);
    setLayout(column({column({m_page, row({{m_person, 1}, pairButton}), m_invitation}, 10, {16, 14, 16, 14}),
                      {m_table, 1},
                      m_outcome,
                      footer({revoke, Part::spring(), close})},
                     0));
    resize(100 * fontMetrics().averageCharWidth(), 32 * fontMetrics().height());
    showListing({});
    const auto onListing = [this](const Message &update, bool) { showListing(update.json); };
    new Subscription(engine, "device.watch", {}, onListing, this);
}

DevicesDialog::~DevicesDialog()
{
    m_pairing.cancel();
}

QWidget *DevicesDialog::makeInvitation()
{
    m_link->setReadOnly(true);
    QPushButton *withdraw = pushButton("withdrawCodeButton", tr("Withdraw the code"));
    connect(withdraw, &QPushButton::clicked, this, &DevicesDialog::withdrawInvitation);
    QLayout *beside = column({m_instructions, m_link, row({withdraw, Part::spring()}), Part::spring()}, 10);
    QWidget *box = panel("pairingInvitation", row({m_code, {beside, 1}}, 16, {0, 4, 0, 0}));
    box->hide();
    return box;
}

void DevicesDialog::showListing(const QJsonObject &listing)
{
    const QString url = visibleText(listing["url"].toString());
    m_page->setText(url.isEmpty() ? tr("People with a paired device decide on a page that `glovebox web` serves. It is "
                                       "not running.")
                                  : tr("People with a paired device decide at %1.").arg(url));
    QList<QJsonObject> devices;
    for (const auto &device : listing["devices"].toArray())
        devices += device.toObject();
    if (devices != m_model->rows())
        m_model->reset(devices);
}

void DevicesDialog::pair()
{
    withdrawInvitation();
    m_outcome->hide();
    const QString person = m_person->text().simplified();
    const CancelToken pairing = m_pairing;
    const auto onUpdate = [this, person, pairing](const Message &update) {
        if (!pairing.isCancelled())
            showInvitation(person, update.json);
    };
    const auto onEnd = [this, person, pairing](const Result<Message> &device) {
        if (pairing.isCancelled())
            return;
        withdrawInvitation();
        m_outcome->report(device, tr("%1 can now decide from that device.").arg(visibleText(person)));
        if (device)
            m_person->clear();
    };
    m_engine.call("device.pair", {{"person", person}}, this, onEnd, {.cancel = pairing, .onUpdate = onUpdate});
}

void DevicesDialog::showInvitation(const QString &person, const QJsonObject &invitation)
{
    const QString link = invitation["link"].toString();
    m_code->setText(link.toLatin1());
    m_link->setText(visibleText(link));
    m_link->setCursorPosition(0);
    m_instructions->setText(
        tr("Scan this with the device. It works once, for %1, and whoever uses it decides as %2.")
            .arg(describeDuration(Milliseconds(invitation["expires_in_ms"].toInteger())), visibleText(person)));
    m_invitation->show();
}

void DevicesDialog::withdrawInvitation()
{
    std::exchange(m_pairing, {}).cancel();
    m_invitation->hide();
    m_code->setText({});
    m_link->clear();
}

void DevicesDialog::confirmRevoking()
{
    const QJsonObject device = m_model->at(m_table->selectedRow());
    auto *question = new MessageBox(
        this, tr("Revoke this device of %1?").arg(visibleText(device["person"].toString())),
        tr("It can no longer look or decide, from now on. What it has signed stays in the logs."), tr("Revoke"));
    question->ask(this, [this, id = device["id"].toString()] {
        m_engine.call("device.revoke", {{"id", id}}, this,
                      [this](const Result<Message> &done) { m_outcome->report(done, tr("The device was revoked.")); });
    });
}

} // namespace glovebox

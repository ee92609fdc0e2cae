#include "Output.h"
#include "Serve.h"
#include "ServiceAccount.h"
#include "Tools.h"
#include "base/Json.h"
#include "base/ServiceLayout.h"
#include "policy/Host.h"
#include "web/Announcer.h"
#include "web/PageRoutes.h"
#include "web/TerminalQrCode.h"

#include <unistd.h>

namespace glovebox {

namespace {

/// As a browser spells it.
Result<QUrl> pageOrigin(const QString &text)
{
    const QUrl given(text, QUrl::StrictMode);
    const auto host = canonicalHost(given.host());
    if (!given.isValid() || given.scheme() != "https" || !host || given.port() == 0 || !given.userInfo().isEmpty() ||
        given.path().size() > 1 || given.hasQuery() || given.hasFragment())
        return badInput("--url is what approvers open, with no path, such as https://desk.example:8443, and not %1.",
                        inQuotes(text));
    if (isAddress(*host))
        return badInput("Passkeys need a host's name, and %1 is an address.", *host);
    QUrl origin("https://" + *host);
    origin.setPort(given.port() == httpsPort ? -1 : given.port());
    return origin;
}

Result<> listenForApprovers(PageServer &server, const Invocation &invocation, const QString &host)
{
    GB_LET(const auto place, parseListenAddress(invocation.value("--listen")));
    const auto &[address, port] = place;
    if (invocation.has("--certificate") != invocation.has("--key"))
        return badInput("Give both --certificate and --key, or neither.");
    if (invocation.has("--certificate"))
        GB_TRY(server.useCertificate(invocation.value("--certificate"), invocation.value("--key"), host));
    else if (!address.isLoopback())
        return badInput(
            "Without --certificate and --key the page listens only on loopback, for a proxy that adds TLS.");
    constexpr quint16 firstOpenPort = 1024;
    if (!invocation.has("--certificate") && operatorOfService() && invocation.home.data == serviceAccountFolder &&
        (port == 0 || port >= firstOpenPort))
        return badInput("Behind a proxy, a service's page needs a port below %1. On any other, the operator could "
                        "serve a page of their own while this one is down.",
                        firstOpenPort);
    if (!server.listen(address, port))
        return failure("Cannot listen on %1, port %2: %3.", address.toString(), port, server.errorString());
    return {};
}

Task<Result<int>> webCommand(Invocation invocation)
{
    if (!invocation.has("--listen") || !invocation.has("--url"))
        co_return badInput("Give --listen ADDRESS:PORT, and --url with the address that approvers open.");
    GB_CO_LET(const QUrl url, pageOrigin(invocation.value("--url")));
    GB_CO_LET(const auto targets, NotifyTarget::load(NotifyTarget::fileIn(invocation.home)));
    const QString origin = url.toString(QUrl::FullyEncoded);
    EngineFeed feed;
    PageRoutes routes(&feed, origin);
    PageServer server(routes.forServer());
    GB_CO_TRY(listenForApprovers(server, invocation, url.host(QUrl::FullyEncoded)));
    server.pauseAccepting();
    GB_CO_TRY(co_await invocation.connect(IfStopped::Start));
    Home home = invocation.home;
    if (geteuid() == 0) {
        GB_CO_LET(home, enterServiceAccount(home));
    }

    Announcer announcer(&feed, origin, targets);
    bool hasStarted = false;
    const auto onServing = [&] {
        announcer.report();
        if (std::exchange(hasStarted, true))
            return;
        server.resumeAccepting();
        announcer.start();
        invocation.conclude({{"url", origin}, {"port", server.serverPort()}},
                            formatted("Serving %1. `glovebox web pair NAME` pairs a device.", origin));
    };
    const Error refusal = co_await feed.follow(home, {{"url", origin}, {"port", server.serverPort()}}, onServing);
    printError(refusal.message);
    // Connections and notifications may still be using what returning would destroy.
    _exit(exitStatusFor(refusal.kind));
}

Task<Result<int>> pairCommand(Invocation invocation)
{
    const auto showLink = [&invocation](const Message &update) {
        const QString link = update.json["link"].toString();
        if (invocation.json) {
            printJson(update.json);
            return;
        }
        constexpr qsizetype maxLinkLength = 400;
        if (isatty(STDOUT_FILENO))
            printBytes(terminalQrCode(link.left(maxLinkLength).toLatin1()));
        printLine(link);
        printNote(formatted("Open this on the device. It works once, for %1, and whoever uses it decides as %2.",
                            describeDuration(Milliseconds(update.json["expires_in_ms"].toInteger())),
                            invocation.value("NAME")));
    };
    GB_CO_LET(const Message device,
              co_await invocation.call("device.pair", {{"person", invocation.value("NAME")}}, {.onUpdate = showLink}));
    co_return invocation.conclude(
        device.json, formatted("Paired %1 as %2.", device.json["id"].toString(), device.json["person"].toString()));
}

Task<Result<int>> devicesCommand(Invocation invocation)
{
    GB_CO_LET(const Message listing, co_await invocation.call("device.list"));
    const auto row = [](const QJsonObject &device) {
        return QStringList{device["id"].toString(), device["person"].toString(),
                           toStringList(device["groups"]).join(','), localTime(device["paired"]),
                           device["origin"].toString()};
    };
    Table{{"DEVICE", "PERSON", "GROUPS", "PAIRED", "PAGE"}, row, "No device is paired."}.print(
        listing.json["devices"].toArray(), invocation.json);
    for (const QJsonValue problem : listing.json["problems"].toArray())
        printNote(problem.toString());
    co_return ExitDone;
}

Task<Result<int>> revokeDeviceCommand(Invocation invocation)
{
    GB_CO_TRY(co_await invocation.call("device.revoke", {{"id", invocation.value("DEVICE")}}));
    co_return ExitDone;
}

Task<Result<int>> groupCommand(Invocation invocation)
{
    const QJsonArray people = QJsonArray::fromStringList(invocation.given["NAME"]);
    GB_CO_TRY(co_await invocation.call("device.group", {{"group", invocation.value("GROUP")}, {"people", people}}));
    co_return ExitDone;
}

Task<Result<int>> ungroupCommand(Invocation invocation)
{
    GB_CO_TRY(co_await invocation.call("device.group", {{"group", invocation.value("GROUP")}}));
    co_return ExitDone;
}

} // namespace

Commands webCommands()
{
    return {
        {.name = "web",
         .help = "Serve a page on which people decide from a phone, signing with a passkey",
         .options = {Option::value("--listen", "[ADDRESS:]PORT", "Where it listens"),
                     Option::value("--url", "URL", "What approvers open, such as https://desk.example:8443"),
                     Option::value("--certificate", "FILE", "Serve TLS with this certificate and its chain, in PEM"),
                     Option::value("--key", "FILE", "The certificate's key, in PEM")},
         .run = webCommand,
         .subcommands = {{"pair",
                          "Show a QR code that pairs one device, and wait for it",
                          {Option::argument("NAME", "The person, as the log will name them")},
                          pairCommand},
                         {"devices", "List the paired devices", {}, devicesCommand},
                         {"group",
                          "Say who is in a group that policies can name, in place of who was",
                          {Option::argument("GROUP", "Such as finance"),
                           {Option::Kind::Arguments, "NAME", "A person with a paired device"}},
                          groupCommand},
                         {"ungroup", "Remove a group", {Option::argument("GROUP", "Its name")}, ungroupCommand},
                         {"revoke",
                          "Take a device's right to look and to decide away, at once",
                          {Option::argument("DEVICE", "Its id, from `glovebox web devices`")},
                          revokeDeviceCommand}}}};
}

} // namespace glovebox

#include "support/GatewayRig.h"

#include "base/Process.h"
#include "support/Policies.h"

#include <array>

#include <sys/socket.h>

namespace glovebox::test {

namespace {

Task<Result<QStringList>> resolveToLoopback(QStringList *lookups, QString name)
{
    *lookups += name;
    if (name.startsWith("missing."))
        co_return failure("%1 does not resolve.", name);
    co_return QStringList{"127.0.0.1"};
}

std::shared_ptr<const Policy> policyFor(const MockServer &server, QString text)
{
    return policyFrom(text.replace("SERVER", server.address()).replace("PORT", QString::number(server.port())));
}

} // namespace

Task<ApprovalResult> ScriptedDelegate::ask(NetworkApprovalRequest question, CancelToken cancel)
{
    const Completion<ApprovalResult> answer;
    cards += {question, answer, cancel};
    co_return (co_await answer.waitFor(noTimeout, cancel)).value_or(ApprovalResult());
}

Task<Result<>> ScriptedDelegate::record(ConnectionRecord attempt)
{
    if (logIsBroken)
        co_return failure("The disk is full.");
    attempts += attempt;
    co_return {};
}

Task<Result<>> ScriptedDelegate::record(ConnectionOutcome outcome)
{
    outcomes += outcome;
    co_return {};
}

GatewayRig::GatewayRig(const QString &policy, bool serverIsProxy)
{
    const auto serverAuthority = CertificateAuthority::open(folder.filePath("server.pem")).value();
    const auto authority = CertificateAuthority::open(folder.filePath("gateway.pem")).value();
    server->tls = tlsServerOf(serverAuthority);
    NetworkConfig config{.trustedRoots = serverAuthority->certificatePem()};
    if (serverIsProxy)
        config.proxy = Endpoint{"127.0.0.1", server.port()};
    const auto secretsAsSent = [this] {
        QList<Secret> sent;
        for (const Secret &secret : secrets->all())
            sent += Secret::unpack(secret.pack());
        return sent;
    };
    const NetworkServices services{
        tlsServerOf(authority, http2OrHttp1),
        Dialer::create(config, std::bind_front(resolveToLoopback, &lookups), ownAddresses).value(), secretsAsSent,
        NetworkCounters::map().value()};
    if (!writeFile(folder.filePath("roots.pem"), config.trustedRoots + authority->certificatePem()))
        qFatal("Cannot write to the temporary folder.");
    gateway = std::make_shared<Gateway>(services, policyFor(server, policy), delegate);
}

void GatewayRig::setPolicy(const QString &policy) const
{
    gateway->setPolicy(policyFor(server, policy));
}

std::shared_ptr<Stream> GatewayRig::connectTo(const QString &destination) const
{
    std::array<int, 2> ends{};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    gateway->accept(ends[0], destination);
    return std::make_shared<Socket>(ends[1], CancelToken());
}

Task<QByteArray> GatewayRig::exchange(QString destination, QByteArray bytes) const
{
    const auto guest = connectTo(destination);
    co_await guest->write(bytes);
    QByteArray reply;
    for (auto piece = co_await guest->read(); piece && !piece->isEmpty(); piece = co_await guest->read())
        reply += *piece;
    co_return reply;
}

Task<QString> GatewayRig::curl(QString destination, QStringList arguments) const
{
    const LoopbackListener guest([&](int descriptor) { gateway->accept(descriptor, destination); });
    const QStringList options{"-qsS",
                              "--noproxy",
                              "*",
                              "--cacert",
                              folder.filePath("roots.pem"),
                              "--connect-to",
                              formatted("::127.0.0.1:%1", guest.serverPort())};
    const auto output = co_await runProgram("curl", options + arguments, 30s);
    co_return output ? QString::fromUtf8(*output) : output.error().message;
}

QString GatewayRig::lastVerdict() const
{
    const Decision decision = delegate->attempts.value(delegate->attempts.size() - 1).decision;
    return verdictName(decision.verdict) + ' ' + decision.rule;
}

QByteArray httpRequest(const QByteArray &line, const QByteArray &host, const QByteArray &headers,
                       const QByteArray &form)
{
    const QByteArray framing =
        "Content-Type: application/x-www-form-urlencoded\r\nContent-Length: " + QByteArray::number(form.size()) +
        "\r\n";
    return line + " HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n" + headers +
           (form.isEmpty() ? "" : framing) + "\r\n" + form;
}

} // namespace glovebox::test

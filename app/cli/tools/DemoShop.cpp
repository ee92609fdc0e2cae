#include "DemoShop.h"

#include "Output.h"
#include "base/Files.h"
#include "base/Units.h"
#include "http/HttpReader.h"
#include "http/Socket.h"

#include <QUrlQuery>

namespace glovebox {

namespace {

Task<Result<>> serveCustomer(std::shared_ptr<DemoShop::State> shop, std::shared_ptr<Stream> stream)
{
    HttpReader reader(stream, HttpReader::Kind::Request);
    GB_CO_LET(const HttpHead request, co_await reader.readHead());
    QByteArray form;
    while (!reader.isDone()) {
        GB_CO_LET(const QByteArray piece, co_await reader.readBody());
        form += piece;
        if (form.size() > KiB)
            co_return badInput("The form is too long.");
    }

    HttpHead reply{.status = 200, .reason = "OK"};
    QByteArray page;
    if (request.method == "GET" && request.target == "/") {
        ++shop->visits;
        page = resourceBytes(":/demo/shop.html");
    } else if (request.method == "POST" && request.target == "/pay") {
        ++shop->payments;
        const QUrlQuery fields(QString::fromUtf8(form));
        printLine(visibleText(
            formatted("The shop receives %1 %2.", fields.queryItemValue("amount"), fields.queryItemValue("currency"))));
    } else {
        reply = {.status = 404, .reason = "Not Found"};
    }
    reply.set("Content-Type", "text/html; charset=utf-8");
    reply.set("Connection", "close");
    reply.setFraming(page.size());
    co_return co_await stream->write(reply.serialised() + page);
}

} // namespace

Result<quint16> DemoShop::open()
{
    if (!listen(QHostAddress::LocalHost))
        return failure("The demo's shop cannot listen on loopback: %1.", errorString());
    return serverPort();
}

void DemoShop::incomingConnection(qintptr descriptor)
{
    detach(serveCustomer(m_state, std::make_shared<Socket>(static_cast<int>(descriptor), m_state->closed)));
}

} // namespace glovebox

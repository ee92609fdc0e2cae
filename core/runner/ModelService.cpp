#include "runner/ModelService.h"

#include "base/Clock.h"
#include "base/Json.h"
#include "base/Units.h"

#include <QLocale>
#include <QRandomGenerator>
#include <QRegularExpression>

namespace glovebox {

namespace {

Milliseconds backOff(int failures)
{
    const double seconds = std::min(30, 1 << std::min(failures, 5)) * (1 - QRandomGenerator::global()->bounded(0.25));
    return Milliseconds(qRound(seconds * 1000));
}

std::optional<Milliseconds> wantedDelay(const WebResponse &response)
{
    QList<std::pair<QByteArray, double>> numbers{{response.headers["retry-after-ms"], 1},
                                                 {response.headers["retry-after"], 1000}};
    // Gemini says it in the body.
    for (const auto &detail : parseJson(response.body).value_or(QJsonValue())[u"error"][u"details"].toArray())
        numbers += {detail[u"retryDelay"].toString().remove('s').toLatin1(), 1000};
    for (const auto &[text, unit] : std::as_const(numbers)) {
        if (const double delay = text.toDouble() * unit; delay > 0)
            return Milliseconds(qRound64(std::min(delay, 1e12)));
    }
    QDateTime date = QLocale::c().toDateTime(response.headers["retry-after"], "ddd, dd MMM yyyy HH:mm:ss 'GMT'");
    date.setTimeSpec(Qt::UTC);
    const Milliseconds delay(date.isValid() ? QDateTime::currentDateTimeUtc().msecsTo(date) : 0);
    return delay > 0ms ? std::optional(delay) : std::nullopt;
}

/// The vendors, Ollama, vLLM and llama.cpp each put it elsewhere.
QString messageOf(const WebResponse &response)
{
    const QJsonValue body = parseJson(response.body).value_or(QJsonValue());
    for (const QJsonValue &message : {body[u"error"][u"message"], body[u"error"], body[u"message"], body[u"detail"]}) {
        if (message.isString())
            return visibleText(elided(message.toString().simplified(), 300));
    }
    return formatted("status %1", response.status);
}

bool mentions(const WebResponse &response, const char *pattern)
{
    return QString(response.body.left(8 * KiB))
        .contains(QRegularExpression{pattern, QRegularExpression::CaseInsensitiveOption});
}

bool isTooLong(const WebResponse &response)
{
    return response.status == 413 ||
           ((response.status == 400 || response.status == 500) &&
            mentions(response, "too long|context.(length|size|window)|input token count|at most \\d+ image"));
}

} // namespace

std::optional<Milliseconds> delayBeforeRetry(const WebResponse &response, int failures)
{
    const int status = response.status;
    const QByteArray advice = response.headers["x-should-retry"];
    const bool isPassing = status == 408 || status == 409 || status == 429 || (status >= 500 && status != 501);
    if (advice == "false" || (advice != "true" && !isPassing) ||
        mentions(response, "insufficient_quota|not supported") || isTooLong(response))
        return std::nullopt;
    return wantedDelay(response).value_or(backOff(failures));
}

Task<Result<QJsonObject>> ModelService::ask(WebRequest request, Milliseconds timeLimit, CancelToken cancel,
                                            RetryHandler onRetry)
{
    constexpr int maxRetries = 6;
    constexpr Milliseconds maxAnswerTime = 10min;
    const Milliseconds deadline = uptime() + timeLimit;
    sign(request);
    for (int failures = 0;; ++failures) {
        auto response = co_await m_web.send(request, std::clamp(deadline - uptime(), 1ms, maxAnswerTime), cancel);
        Error problem;
        std::optional<Milliseconds> delay;
        if (response) {
            m_hasAnswered = true;
            // A local server's key may be a plain word, which the model has every right to type.
            if (m_key.size() >= (response->status == 200 ? 20 : 8))
                response->body.replace(m_key, "[key]");
            if (const auto answer = parseJsonObject(response->body); response->status == 200 && answer)
                co_return answer;
            problem = explain(*response);
            delay = delayBeforeRetry(*response, failures);
        } else if (const ErrorKind kind = response.error().kind;
                   kind == ErrorKind::Cancelled || (kind == ErrorKind::TimedOut && uptime() + 1s >= deadline)) {
            co_return Failure(response.error());
        } else {
            problem = failure("No answer from %1: %2", server(), response.error().message).value();
            // A server that has never answered is more likely off or mistyped than restarting.
            if (kind != ErrorKind::Refused && (kind != ErrorKind::NotFound || m_hasAnswered))
                delay = backOff(failures);
        }
        if (!delay || failures == maxRetries)
            co_return Failure(problem);
        const QString wait = describeDuration(std::chrono::ceil<std::chrono::seconds>(*delay));
        if (uptime() + *delay >= deadline)
            co_return failure("%1 A wait of %2 would pass the time limit.", problem.message, wait);
        onRetry(formatted("%1 Trying again in %2.", problem.message, wait));
        if (!co_await sleepFor(*delay, cancel))
            co_return failure(ErrorKind::Cancelled, "It was stopped.");
    }
}

void ModelService::sign(WebRequest &request) const
{
    if (m_model.api == "anthropic")
        request.headers["x-api-key"] = m_key;
    else if (m_model.api == "gemini")
        request.headers["x-goog-api-key"] = m_key;
    else if (!m_key.isEmpty())
        request.headers["Authorization"] = "Bearer " + m_key;
}

Error ModelService::explain(const WebResponse &response) const
{
    const int status = response.status;
    const QString said = messageOf(response).remove(QRegularExpression(R"(\.$)"));
    if (status == 401 || mentions(response, "API_KEY_INVALID")) {
        return failure(m_key.isEmpty() ? "%1 wants a key: set %2 (%3)." : "%1 refused the key of %2 (%3).", server(),
                       m_model.keyVariable, said)
            .value();
    }
    if (mentions(response, "model_not_found") || (status == 404 && said.contains("model", Qt::CaseInsensitive)))
        return failure("%1 has no model %2 (%3).", server(), inQuotes(m_model.name), said).value();
    if (status < 400 || status == 404 || status == 405) {
        return failure("%1 does not answer as a model's server does (%2).%3", server(), said,
                       m_model.needsKey() ? "" : " Such an address usually ends in /v1.")
            .value();
    }
    return {isTooLong(response) ? ErrorKind::BadInput : ErrorKind::Failed,
            formatted("%1 answered with an error: %2.", server(), said)};
}

QString ModelService::server() const
{
    return visibleText(m_model.baseUrl.toString());
}

} // namespace glovebox

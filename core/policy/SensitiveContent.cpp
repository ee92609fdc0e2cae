#include "policy/SensitiveContent.h"

#include "policy/Pattern.h"

#include <re2/re2.h>

namespace glovebox {

namespace {

bool passesLuhn(const std::string &number)
{
    int sum = 0;
    int position = 0;
    for (auto digit = number.rbegin(); digit != number.rend(); ++digit) {
        if (*digit < '0' || *digit > '9')
            continue;
        const int value = (*digit - '0') * (position++ % 2 + 1);
        sum += value / 10 + value % 10;
    }
    return sum % 10 == 0;
}

bool containsCardNumber(const QByteArray &content)
{
    static const RE2 candidate(R"(\b([2-6]\d{3}(?:(?:[ .-]?\d{4}){3}|[ .-]?\d{6}[ .-]?\d{4,5}|\d{9,15}))\b)");
    const re2::StringPiece text(content.constData(), content.size());
    re2::StringPiece match;
    for (size_t from = 0; candidate.Match(text, from, text.size(), RE2::UNANCHORED, &match, 1);
         from = match.data() - text.data() + 1) {
        if (passesLuhn(std::string(match)))
            return true;
    }
    return false;
}

} // namespace

QStringList sensitiveContentKinds()
{
    return {"private_key", "api_key", "card_number"};
}

bool containsSensitive(const QString &kind, const QByteArray &content)
{
    static const Pattern privateKey =
        *Pattern::compile("-----BEGIN [A-Z0-9 ]*PRIVATE KEY|PuTTY-User-Key-File-|AGE-SECRET-KEY-1");
    static const Pattern apiKey = *Pattern::compile(
        R"(\b((AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_\w{36}|github_pat_\w{22}|glpat-[\w-]{20}|sk-[\w-]{32})"
        R"(|[sr]k_live_\w{16}|xox[abprs]-[\w-]{10}|AIza[\w-]{35}|npm_\w{36}|hf_\w{34}))");
    if (kind == "card_number")
        return containsCardNumber(content);
    return (kind == "private_key" ? privateKey : apiKey).isFoundInBytes(content);
}

} // namespace glovebox

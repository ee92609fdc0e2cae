#include "policy/Headline.h"

#include "policy/writes/Outline.h"
#include "policy/writes/Vocabulary.h"

#include <QRegularExpression>
#include <QSet>

#include <algorithm>

namespace glovebox {

namespace {

constexpr auto currencyCodes =
    "AED|ARS|AUD|BGN|BRL|CAD|CHF|CLP|CNY|COP|CZK|DKK|EUR|GBP|HKD|HUF|IDR|ILS|INR|ISK|JPY|KRW|MXN|"
    "MYR|NOK|NZD|PHP|PLN|RMB|RON|RUB|SAR|SEK|SGD|THB|TRY|TWD|UAH|USD|VND|ZAR";

QRegularExpression ignoringCase(const QString &source)
{
    return QRegularExpression(source, QRegularExpression::CaseInsensitiveOption |
                                          QRegularExpression::UseUnicodePropertiesOption);
}

/// A number with a currency before or after it. The number must stand alone, lest a part of it be taken for the whole.
const QRegularExpression &moneyPattern()
{
    static const QString number = R"((?:\d{1,3}(?:[,.' ]\d{3})+|\d+)(?:[.,]\d{1,2}|[.,]-)?)";
    static const QString code = formatted("(?<![A-Za-z])(?:%1)(?![A-Za-z])", currencyCodes);
    static const QRegularExpression pattern(formatted(
        R"((?<![-−])(?:(?<![A-Z])(?:US|CA|AU|HK|NT|[ACRS])?\$|[€£¥₩₹₽₺₴]|%2) ?%1(?![.,']?[0-9A-Za-z万億亿千만]| \d| [kKM]\b)|)"
        R"((?<![-−0-9A-Za-z.,'万億亿千만])(?<!\d )%1 ?(?:[€£¥$₽₺₴円元원]|%2|(?:zł|Kč|kr|Ft|руб)(?!\p{L}))(?! ?\d))",
        number, code));
    return pattern;
}

std::optional<QString> soleAmount(const QStringList &amounts)
{
    static const QRegularExpression insignificant(R"([.,](00|-)(?!\d)| )");
    const auto plain = [](QString amount) { return amount.remove(insignificant); };
    const auto isSame = [&](const QString &other) { return plain(other) == plain(amounts.first()); };
    return !amounts.isEmpty() && std::ranges::all_of(amounts, isSame) ? std::optional(amounts.first()) : std::nullopt;
}

bool namesTheTotal(const QString &line)
{
    static const auto total = ignoringCase(
        R"(\b(total[et]?|totaal|gesamt\w*|summe|razem|suma|celkem|toplam|итого|всего|разом|amount due|to pay|pay|)"
        R"(zu zahlen|à payer|a pagar|te betalen|do zapłaty|к оплате)\b|合計|合计|总计|總計|总额|总价|实付|請求額|합계|총액|결제 ?금액)");
    return line.contains(total);
}

bool namesAPart(const QString &line)
{
    static const auto part = ignoringCase(
        R"(\b(sub ?-?total|sous-total|zwischensumme|(items?|tax|vat|shipping) total|total (tax|vat|before|excl\w*|ht)|)"
        R"(savings?|saved?|discount|off|balance|was)\b|^\W*(shipping|delivery|tax|vat|versand\w*|livraison)\b|小計|小计|送料|运费|배송비)");
    return line.contains(part);
}

QSet<QString> valuesOfFields(const Request &request, const QRegularExpression &name)
{
    QSet<QString> values;
    for (const Field &field : request.fields) {
        if (field.name.contains(name))
            values += field.value.trimmed();
    }
    return values;
}

/// "49 EUR", or "49.00" if the request names no currency.
std::optional<QString> amountSentBy(const Request &request)
{
    static const auto anySum =
        ignoringCase("amount|total|price|cents|betrag|montant|importe|importo|valor|bedrag|kwota");
    static const auto wholeSum =
        ignoringCase(R"(\A((order|payment|transfer|purchase|charge|grand|total|data)[._-]?)*)"
                     R"((amount([._]value)?|total|betrag|montant|importe|importo|valor|bedrag|kwota)\z)");
    static const auto count = ignoringCase(R"((\A|[._])(quantity|qty)\z)");
    static const auto currencyName =
        ignoringCase(R"((currency([._]?code)?|waehrung|devise|moneda|moeda|valuta|waluta)\z)");
    static const QRegularExpression currencyCode(formatted(R"(\A(%1)\z)", currencyCodes));
    static const QRegularExpression withDecimals(R"(\A(0|[1-9][0-9]{0,11})[.,][0-9]{1,2}\z)");
    static const QRegularExpression integer(R"(\A[1-9][0-9]{0,11}\z)");

    QSet<QString> sums;
    qsizetype mentions = 0;
    for (const Field &field : request.fields) {
        if (field.name.contains(anySum) && !field.name.contains(currencyName)) {
            sums += field.value.trimmed();
            mentions += field.isListItem ? 2 : field.name.contains(wholeSum) ? 1 : 0;
        }
    }
    const QSet<QString> currencies = valuesOfFields(request, currencyName);
    if (!request.unreadable.isEmpty() || sums.size() != 1 || mentions != 1 ||
        valuesOfFields(request, wholeSum).isEmpty() || currencies.size() > 1 ||
        !QSet<QString>{"1"}.contains(valuesOfFields(request, count)))
        return std::nullopt;
    const QString sum = *sums.begin();
    if (currencies.isEmpty())
        return sum.contains(withDecimals) || amountIn(sum) == sum ? std::optional(sum) : std::nullopt;
    const QString currency = currencies.begin()->toUpper();
    // Payment services count in cents, so 4900 may mean 49.00.
    const bool isPlainInteger = sum.contains(integer) && (sum.size() <= 2 || currency == "JPY" || currency == "KRW");
    if (!currency.contains(currencyCode) || !(isPlainInteger || sum.contains(withDecimals)))
        return std::nullopt;
    return sum + ' ' + currency;
}

QString uploadedFiles(const Request &request)
{
    constexpr qsizetype maxNameLength = 60;
    QList<Field> files = request.fields;
    files.removeIf([](const Field &field) { return !field.isFile; });
    if (files.size() > 1)
        return formatted("%1 files", files.size());
    // A name with spaces could pass for the rest of the sentence.
    static const QRegularExpression plainName(R"(\A[\w.-]+\z)");
    const QString name = elided(files.first().value, maxNameLength);
    return name.isEmpty() ? "a file" : name.contains(plainName) ? name : inQuotes(name);
}

/// "bob@corp.example: Invoice", with everyone who gets a copy. Empty unless the fields are those of a message.
QString addresseesOf(const QList<Field> &fields)
{
    constexpr qsizetype maxNamed = 3;
    static const QRegularExpression recipient(R"((\A|_)(to|cc|bcc|recipients?)(_email|_address|_email_address)?\z)");
    static const QRegularExpression address(R"([^\s<>,;"]+@[^\s<>,;"]+)");
    QStringList addresses;
    std::optional<QString> subject;
    for (const Field &field : fields) {
        const QString name = plainName(field.name);
        if (name.endsWith("subject"))
            subject = field.value.simplified();
        if (!name.contains(recipient) || name.contains("reply") || field.value.isEmpty())
            continue;
        // Someone may be named without an address, or past where a long value was cut.
        if (!field.value.contains(address) || field.value.endsWith(u'…'))
            return {};
        for (const QRegularExpressionMatch &match : address.globalMatch(field.value))
            addresses += visibleText(elided(match.captured(), 254));
    }
    addresses.removeDuplicates();
    if (addresses.isEmpty() || !subject)
        return {};
    const qsizetype more = addresses.size() - maxNamed;
    return addresses.mid(0, maxNamed).join(", ") + (more > 0 ? formatted(" and %1 more", more) : "") +
           (subject->isEmpty() ? "" : ": " + visibleText(elided(*subject, 80)));
}

/// The few fields that say most: what was typed, and what it is done to.
QString particularsOf(const QList<Field> &fields)
{
    constexpr qsizetype maxTyped = 2;
    constexpr qsizetype maxValueLength = 40;
    static const QRegularExpression subject(R"(\A(id|uid|userid|user|user_id|name|title|delete_\w+|check)\z)");
    static const QRegularExpression destination(R"(\A(target_|destination|new_name))");
    const auto described = [](const Field &field) {
        // The end of a long text is where most is typed.
        const QString value = field.value.simplified();
        return visibleText(elided(field.name, maxValueLength)) + ' ' +
               inQuotes(value.size() > maxValueLength && field.isTyped ? u'…' + value.right(maxValueLength)
                                                                       : elided(value, maxValueLength));
    };
    QStringList named;
    for (const Field &field : fields) {
        if (field.isTyped && !field.isPassword && field.value != "(hidden)")
            named += described(field);
    }
    // The query comes first, and repeats what was typed long ago.
    named = named.last(std::min(named.size(), maxTyped));
    for (const QRegularExpression &name : {subject, destination}) {
        const auto isNamed = [&name](const Field &field) {
            return !field.isFolded && plainName(field.name).contains(name);
        };
        if (const auto found = std::ranges::find_if(fields, isNamed); found != fields.end())
            named += described(*found);
    }
    named.removeDuplicates();
    return named.isEmpty() ? QString() : ": " + named.join(", ");
}

} // namespace

QStringList amountsOn(const QString &line)
{
    QStringList amounts;
    for (const QRegularExpressionMatch &match : moneyPattern().globalMatch(line))
        amounts += match.captured();
    return amounts;
}

QString headlineOf(const Request &request, const RequestEffect &effect, const QList<Field> &fields, const QString &rule)
{
    const QString host = visibleText(request.endpoint.host);
    const auto isStatement = [](const Field &field) {
        return requestVocabulary().programFields.has(plainName(field.name)) && isSqlStatement(field.value);
    };
    if (effect.shape == webSocketShape)
        return "Open a live connection to " + host;
    if (!effect.isWrite && !request.changesState())
        return "Load a page from " + host;
    if (const auto statement = std::ranges::find_if(fields, isStatement); statement != fields.end())
        return formatted("Send the statement %1 to %2", inQuotes(statement->value.simplified()), host);
    if (request.method == "DELETE" && particularsOf(fields).isEmpty())
        return formatted("Delete %1 at %2", inQuotes(request.path), host);
    if (effect.deletes || rule == "delete-like-request")
        return "Delete something at " + host + particularsOf(fields);
    if (std::ranges::any_of(request.fields, &Field::isFile))
        return formatted("Upload %1 to %2", uploadedFiles(request), host);
    const std::optional<QString> amount = amountSentBy(request);
    if (amount && !amountsOn(*amount).isEmpty())
        return formatted("Send %1 to %2", *amount, host);
    if (rule == "payment-request")
        return amount ? formatted("Send a payment of %1 to %2", *amount, host)
                      : "Send a payment or an order to " + host;
    if (const QString mail = addresseesOf(fields); !mail.isEmpty())
        return (effect.isMarkedAsDraft ? "Submit, marked as a draft, a message to " : "Send to ") + mail;
    const QString details =
        (effect.action.isEmpty() ? "" : formatted(" (%1)", visibleText(elided(effect.action, 40)))) +
        particularsOf(fields);
    if (effect.isMarkedAsDraft)
        return "Send a draft to " + host + details;
    if (request.method == "PUT" || request.method == "PATCH")
        return formatted("Change %1 at %2%3", inQuotes(request.path), host, details);
    if (request.isUpload)
        return "Upload data to " + host + details;
    if (!request.changesState())
        return formatted("Open a link that may change something at %1%2", host, details);
    if (request.unreadable.isEmpty() && std::ranges::all_of(request.fields, &QString::isEmpty, &Field::value))
        return formatted("Call %1 at %2", inQuotes(request.path), host);
    return (request.fields.isEmpty() ? "Send data to " : "Send a form to ") + host + details;
}

std::optional<QString> amountIn(const QString &untrusted)
{
    constexpr qsizetype maxTextLength = 8192;
    if (untrusted.size() > maxTextLength)
        return std::nullopt;
    QStringList all;
    QStringList totals;
    bool hasPart = false;
    bool hasUnreadTotal = false;
    for (const QString &rawLine : untrusted.normalized(QString::NormalizationForm_KC).split('\n', Qt::SkipEmptyParts)) {
        const QString line = rawLine.simplified();
        const QStringList amounts = amountsOn(line);
        const bool isPart = namesAPart(line);
        const bool isTotal = !isPart && namesTheTotal(line);
        all += amounts;
        if (isTotal)
            totals += amounts;
        hasPart = hasPart || isPart;
        // A total whose number was misread must not be replaced by some other amount.
        hasUnreadTotal = hasUnreadTotal || (isTotal && amounts.isEmpty() &&
                                            std::ranges::any_of(line, [](QChar one) { return one.isDigit(); }));
    }
    if (hasUnreadTotal || (totals.isEmpty() && hasPart))
        return std::nullopt;
    return soleAmount(totals.isEmpty() ? all : totals);
}

} // namespace glovebox

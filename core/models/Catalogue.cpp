#include "models/Catalogue.h"

#include "base/Files.h"
#include "base/Units.h"
#include "config/TomlValue.h"
#include "models/ApiKey.h"

#include <QFileInfo>
#include <QRegularExpression>
#include <QStandardPaths>

#include <unistd.h>

namespace glovebox {

namespace {

struct Vendor {
    const char *urlVariable;
    const char *url;
};

Result<QUrl> parseBaseUrl(const QString &typed)
{
    const QString text = typed.trimmed().remove(QRegularExpression("(/chat/completions)?/*$"));
    QUrl url(text, QUrl::StrictMode);
    if (url.scheme() != "http" && url.scheme() != "https")
        return badInput("A server's address starts with http:// or https://, as in http://localhost:11434/v1.");
    if (!url.isValid() || url.host().isEmpty() || !url.userInfo().isEmpty() || url.hasQuery() || url.hasFragment())
        return badInput("A server's address is a host, a port and a path, with no key or password in it.");
    return url;
}

Result<Price> readPrice(const TomlValue &table)
{
    GB_TRY(table.expectTable({"input", "cache_read", "cache_write", "output"}));
    if (!table["input"].isPresent() || !table["output"].isPresent())
        return table.error("needs input and output, in dollars for a million tokens.");
    const auto dollars = [&table](const QString &key) -> Result<double> {
        const TomlValue value = table[table[key].isPresent() ? key : "input"];
        GB_LET(const double number, value.toNumber());
        return number >= 0 && number <= 1e6 ? Result<double>(number) : value.error("must be from 0 to 1,000,000.");
    };
    Price price;
    GB_LET(price.input, dollars("input"));
    GB_LET(price.cacheRead, dollars("cache_read"));
    GB_LET(price.cacheWrite, dollars("cache_write"));
    GB_LET(price.output, dollars("output"));
    return price;
}

Result<> readModelKey(const TomlValue &value, Model &model)
{
    const QString &key = value.key();
    if (key == "api") {
        GB_LET(model.api, value.toChoice({"anthropic", "openai", "gemini", "chat"}));
    } else if (key == "grammar") {
        GB_LET(model.grammar, value.toChoice(grammarNames()));
    } else if (key == "tool") {
        GB_LET(model.tool, value.toText());
    } else if (key == "base_url") {
        GB_LET(const QString text, value.toText());
        GB_LET(model.baseUrl, value.placed(parseBaseUrl(text)));
    } else if (key == "key_variable") {
        GB_LET(model.keyVariable, value.toText());
        if (!isKeyVariable(model.keyVariable))
            return value.error("must name a variable that ends in _API_KEY. The key itself does not belong here.");
    } else if (key == "context") {
        GB_LET(model.context, value.toInteger(4096, 2'000'000));
    } else if (key == "pictures") {
        GB_LET(const qint64 pictures, value.toInteger(1, 20));
        model.pictures = static_cast<int>(pictures);
    } else {
        GB_LET((key == "price" ? model.price : model.priceAtMost), readPrice(value));
    }
    return {};
}

Result<std::vector<Model>> readEntries(const QByteArray &content, const QString &origin)
{
    static const QStringList keys{"api",     "base_url", "key_variable", "tool",         "grammar",
                                  "context", "pictures", "price",        "price_at_most"};
    GB_LET(const TomlValue file, TomlValue::parse(content, origin));
    std::vector<Model> entries;
    for (const TomlValue &table : file.children()) {
        if (!table.isTable())
            return table.error(R"(belongs under a model's name, such as ["my-model"].)");
        for (const TomlValue &value : table.children()) {
            if (value.isTable() && !value.key().startsWith("pric"))
                return value.error(formatted(R"(a name with a dot needs quotes, as in ["%1.%2"].)",
                                             visibleText(table.key()), visibleText(value.key())));
        }
        GB_TRY(table.expectTable(keys));
        Model model{.name = table.key().trimmed()};
        for (const TomlValue &value : table.children())
            GB_TRY(readModelKey(value, model));
        entries.push_back(model);
    }
    return entries;
}

bool covers(const QString &pattern, const QString &name)
{
    // A snapshot's date changes nothing that is listed here.
    const QString expression = QRegularExpression::escape(pattern).replace("\\*", ".*") + R"((-\d{4}-?\d\d-?\d\d)?)";
    return name.contains(
        QRegularExpression{QRegularExpression::anchoredPattern(expression), QRegularExpression::CaseInsensitiveOption});
}

void fillGaps(Model &model, const Model &from)
{
    const auto fill = [&](auto Model::*field) {
        if (model.*field == Model().*field)
            model.*field = from.*field;
    };
    for (const auto field : {&Model::api, &Model::keyVariable, &Model::tool, &Model::grammar})
        fill(field);
    fill(&Model::baseUrl);
    fill(&Model::context);
    fill(&Model::pictures);
    model.price = model.price ? model.price : from.price;
    model.priceAtMost = model.priceAtMost ? model.priceAtMost : from.priceAtMost;
}

Result<Model> completeForVendor(Model model)
{
    static const QMap<QString, Vendor> vendors{
        {"anthropic", {"ANTHROPIC_BASE_URL", "https://api.anthropic.com"}},
        {"openai", {"OPENAI_BASE_URL", "https://api.openai.com/v1"}},
        {"gemini", {"GOOGLE_GEMINI_BASE_URL", "https://generativelanguage.googleapis.com"}}};
    const Vendor vendor = vendors.value(model.api);
    const QString elsewhere = qEnvironmentVariable(vendor.urlVariable);
    const auto url = parseBaseUrl(elsewhere.isEmpty() ? vendor.url : elsewhere);
    if (!url)
        return within(vendor.urlVariable, url.error());
    fillGaps(model,
             {.baseUrl = *url, .keyVariable = model.api.toUpper() + "_API_KEY", .context = 100'000, .pictures = 12});
    return model;
}

} // namespace

QString Catalogue::fileOfUser(const Home &home)
{
    // Root's `home` belongs to the engine's account, which must not choose where a key is sent.
    const QString roots = QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/glovebox";
    return (geteuid() == 0 ? roots : home.config) + "/models.toml";
}

Result<Catalogue> Catalogue::load(const Home &home)
{
    const QString path = fileOfUser(home);
    GB_LET(const QByteArray content, QFileInfo::exists(path) ? readFile(path, MiB) : QByteArray());
    return parse(content, path);
}

Result<Catalogue> Catalogue::parse(const QByteArray &usersFile, const QString &origin)
{
    Catalogue catalogue;
    GB_LET(catalogue.m_entries, readEntries(usersFile, origin));
    GB_LET(const auto builtIn, readEntries(resourceBytes(":/runner/models.toml"), "the built-in models"));
    std::ranges::copy(builtIn, std::back_inserter(catalogue.m_entries));
    return catalogue;
}

QStringList Catalogue::names() const
{
    QStringList names;
    for (const Model &entry : m_entries) {
        if (!entry.name.contains('*') && !names.contains(entry.name))
            names += entry.name;
    }
    return names;
}

Result<Model> Catalogue::find(const ModelChoice &choice) const
{
    Model model{.name = choice.name.trimmed(), .grammar = choice.grammar};
    if (model.name.isEmpty())
        return badInput("Name a model. `glovebox model list` shows some.");
    if (!choice.grammar.isEmpty() && !grammarNames().contains(choice.grammar))
        return badInput("There is no grammar %1. Use one of: %2.", inQuotes(choice.grammar), grammarNames().join(", "));
    if (!choice.baseUrl.isEmpty()) {
        GB_LET(model.baseUrl, parseBaseUrl(choice.baseUrl));
    }
    for (const Model &entry : m_entries) {
        // A key goes only to the server that it is for, whatever another one calls its model.
        const bool isVendors = !entry.api.isEmpty() && entry.needsKey();
        const bool isOnOwnServer = !model.baseUrl.isEmpty() && (model.api.isEmpty() || !model.needsKey());
        const bool isElsewhere = entry.baseUrl.isEmpty() ? isVendors && isOnOwnServer
                                                         : !model.baseUrl.isEmpty() && entry.baseUrl != model.baseUrl;
        if (!isElsewhere && covers(entry.name, model.name))
            fillGaps(model, entry);
    }
    if (!model.api.isEmpty() && model.needsKey())
        return completeForVendor(model);
    if (model.baseUrl.isEmpty()) {
        return badInput("The model %1 is not one of Anthropic, OpenAI or Gemini.%2 For another server, give its "
                        "address with --base-url.",
                        inQuotes(model.name), didYouMean(model.name, names()));
    }
    if (model.grammar.isEmpty()) {
        return badInput("It is not known how %1 writes its actions. Choose with --grammar: %2.", inQuotes(model.name),
                        grammarNames().join(", "));
    }
    // Only a table that names this server can choose its key.
    const auto own = std::ranges::find_if(m_entries, [&model](const Model &entry) {
        return entry.baseUrl == model.baseUrl && !entry.keyVariable.isEmpty() && covers(entry.name, model.name);
    });
    model.keyVariable = own == m_entries.end() ? QString() : own->keyVariable;
    fillGaps(model, {.api = "chat", .keyVariable = "GLOVEBOX_MODEL_API_KEY", .context = 16'384, .pictures = 4});
    return model;
}

} // namespace glovebox

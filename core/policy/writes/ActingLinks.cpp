#include "policy/writes/ActingLinks.h"

#include "policy/writes/Vocabulary.h"

#include <QRegularExpression>

#include <algorithm>

namespace glovebox {

namespace {

bool carriesData(const RequestOutline &outline)
{
    return std::ranges::any_of(outline.parts, [](const RequestOutline::Part &part) {
        return part.role == RequestOutline::Role::Data && isSwitchedOn(part.value);
    });
}

bool namesAFile(const RequestOutline &outline)
{
    static const QStringList kinds =
        QString("avif c cpp css eot gif go h ico java jpeg jpg js m3u8 map md mjs mp3 mp4 otf pdf png rb rs svg ts ttf "
                "txt wasm webm webp woff woff2 yaml yml")
            .split(' ');
    const bool isStaticPage = outline.extension.startsWith("htm") && !outline.hasIdentifier && !carriesData(outline);
    return !outline.continuesAfterScript && (kinds.contains(outline.extension) || isStaticPage);
}

/// Finds the verbs that count in one request, which depends on what else it carries.
class VerbFinder {
public:
    explicit VerbFinder(const RequestOutline &outline)
        : m_hasData(carriesData(outline)), m_hasTarget(m_hasData || outline.hasIdentifier)
    {
    }

    bool hasTarget() const { return m_hasTarget; }

    /// "delete_user" and "user_delete" command something; "how_to_delete_a_user" is a title.
    bool isCommand(const QString &plain) const
    {
        const QStringList words = plain.split('_');
        const bool lastCounts = words.size() <= 2 || m_hasTarget;
        return !m_words.nouns.has(plain) &&
               (hasVerb(words.first(), m_hasTarget) || (lastCounts && hasVerb(words.last(), m_hasTarget)));
    }

    bool isAction(const QString &plain) const
    {
        static const QRegularExpression runTogether(
            R"(\A(del(?!iver|ta|ay)|add(?!ress|on)|set(?!ting|up)|mark(?!et|er|up|down)|drop(?!down|box))[a-z]{2})");
        return hasVerb(plain, true) || m_words.verbsAsAction.contains(plain) || plain.contains(runTogether);
    }

    bool isButton(const QString &plain) const
    {
        // A search form's own button is often named so.
        return plain != "submit" && !m_words.nouns.has(plain) &&
               hasVerb(plain.count('_') <= 1 ? plain : plain.section('_', 0, 0), false);
    }

private:
    bool hasVerb(const QString &plain, bool hasTarget) const
    {
        return std::ranges::any_of(m_words.verbsIn(plain), [&](const QString &verb) {
            return m_words.verbs.contains(verb) || (hasTarget && (m_words.verbsWithTarget.contains(verb) ||
                                                                  (m_hasData && m_words.verbsWithData.contains(verb))));
        });
    }

    const RequestVocabulary &m_words = requestVocabulary();
    bool m_hasData;
    bool m_hasTarget;
};

bool pathCommands(const RequestOutline &outline, const VerbFinder &finder)
{
    const RequestVocabulary &words = requestVocabulary();
    const QStringList &segments = outline.segments;
    if (segments.isEmpty())
        return false;
    const QStringList folders = segments.first(segments.size() - 1);
    const auto deletes = [&](const QString &one) {
        return words.verbs.contains(one) && words.deletingVerbs.contains(one);
    };
    if (std::ranges::any_of(folders, deletes))
        return true;
    if (namesAFile(outline))
        return false;
    const auto startsTitles = [&](const QString &one) { return words.titlePaths.has(one); };
    if (!finder.hasTarget() && std::ranges::any_of(folders, startsTitles))
        return deletes(segments.last());
    // What it is done to may follow, as in "/ban/eve".
    const auto isVerb = [&](const QString &one) { return words.verbs.contains(one); };
    return finder.isCommand(segments.last()) ||
           std::ranges::any_of(folders.mid(std::max<qsizetype>(folders.size() - 2, 0)), isVerb);
}

} // namespace

bool hasActionWord(const RequestOutline &outline)
{
    const VerbFinder finder(outline);
    const auto acts = [&](const RequestOutline::Part &part) {
        switch (part.role) {
        case RequestOutline::Role::Action:
            return finder.isAction(part.word);
        case RequestOutline::Role::Section:
            return finder.isCommand(part.word);
        case RequestOutline::Role::Data:
            return finder.isButton(part.name) || isWritingProgram(outline, part);
        default:
            return false;
        }
    };
    // Such an endpoint takes a stored operation by any name.
    const bool isForGraphQl = outline.graphQl || (carriesData(outline) && outline.pathPattern.endsWith("/graphql"));
    return isForGraphQl || std::ranges::any_of(outline.parts, acts) || pathCommands(outline, finder);
}

bool hasFormToken(const RequestOutline &outline)
{
    const QList<RequestOutline::Part> &parts = outline.parts;
    // OpenID Connect has a nonce of its own.
    const bool startsSignIn = std::ranges::find(parts, "response_type", &RequestOutline::Part::name) != parts.end();
    return !namesAFile(outline) && std::ranges::any_of(parts, [startsSignIn](const RequestOutline::Part &part) {
        return part.role == RequestOutline::Role::Token && !part.value.isEmpty() &&
               !(startsSignIn && part.name == "nonce");
    });
}

} // namespace glovebox

#include "config/TomlValue.h"
#include "policy/LabelWords.h"
#include "policy/RulePack.h"

#include <QHash>
#include <QRegularExpression>
#include <QSet>

#include <algorithm>

namespace glovebox {

namespace {

/// A bit for each of clickPacks.
using PackBits = quint32;

/// Phrases to look for among labelWords(), each with some bits.
class Phrases {
public:
    /// With Ignored, "sign up", "signup" and "s i g n u p" are the same.
    enum class Spacing { Ignored, Exact };

    struct Found {
        qsizetype begin = 0;
        qsizetype end = 0;
        PackBits bits = 0;
    };

    explicit Phrases(Spacing spacing = Spacing::Ignored) : m_separator(spacing == Spacing::Exact ? " " : "") {}

    /// "{pay|buy} {|it} now" stands for four phrases.
    void add(const QString &pattern, PackBits bits)
    {
        const qsizetype open = pattern.indexOf('{');
        const qsizetype close = pattern.indexOf('}', open);
        if (open < 0 || close < 0) {
            const QString key = labelWords(pattern).join(m_separator);
            m_bits[key] |= bits;
            m_longest = std::max(m_longest, key.size());
            return;
        }
        for (const QString &choice : pattern.sliced(open + 1, close - open - 1).split('|'))
            add(pattern.first(open) + choice + pattern.sliced(close + 1), bits);
    }

    /// Every place where a phrase occurs, by rising `begin`.
    QList<Found> findIn(const QStringList &words) const
    {
        QList<Found> found;
        for (qsizetype begin = 0; begin < words.size(); ++begin) {
            QString key;
            for (qsizetype last = begin; last < words.size() && key.size() < m_longest; ++last) {
                key += words[last];
                if (const PackBits bits = m_bits.value(key); bits != 0)
                    found += {begin, last + 1, bits};
                key += m_separator;
            }
        }
        return found;
    }

private:
    QString m_separator;
    QHash<QString, PackBits> m_bits;
    qsizetype m_longest = 0;
};

/// resources/rules/clicks/en.toml explains the lists.
struct Vocabulary {
    Phrases before, after, generic, excuses, reading;
    Phrases harmless{Phrases::Spacing::Exact};
    Phrases whole, doubtful, starts, ends, anywhere, about;
};

Result<> addPhrases(const TomlValue &table, const QMap<QString, Phrases *> &lists, const QStringList &otherKeys,
                    PackBits bits)
{
    GB_TRY(table.expectTable(lists.keys() + otherKeys));
    for (const auto &[key, phrases] : lists.asKeyValueRange()) {
        for (const TomlValue &item : table[key].oneOrMany()) {
            GB_LET(const QString pattern, item.toText());
            phrases->add(pattern, bits);
        }
    }
    return {};
}

Result<Vocabulary> readVocabulary()
{
    const QList<std::pair<QString, QByteArray>> files{
#include "ClickPackFiles.inc"
    };
    Vocabulary all;
    for (const auto &[name, text] : files) {
        GB_LET(const TomlValue root, TomlValue::parse(text, name));
        GB_TRY(addPhrases(root,
                          {{"before", &all.before},
                           {"after", &all.after},
                           {"generic", &all.generic},
                           {"excuses", &all.excuses},
                           {"reading", &all.reading},
                           {"harmless", &all.harmless}},
                          clickPacks, 1));
        for (qsizetype pack = 0; pack < clickPacks.size(); ++pack) {
            GB_TRY(addPhrases(root[clickPacks[pack]],
                              {{"whole", &all.whole},
                               {"doubtful", &all.doubtful},
                               {"starts", &all.starts},
                               {"ends", &all.ends},
                               {"anywhere", &all.anywhere},
                               {"about", &all.about}},
                              {}, 1U << pack));
        }
    }
    return all;
}

const Vocabulary &vocabulary()
{
    static const Result<Vocabulary> read = readVocabulary();
    if (!read)
        qFatal("%s", qPrintable(read.error().message));
    return *read;
}

struct LabelMeaning {
    PackBits packs = 0;
    /// These count unless the text round the control excuses them.
    PackBits doubtful = 0;
    bool isGeneric = false;
};

/// A label, or one part of it.
class LabelPart {
public:
    explicit LabelPart(const QString &text) : m_words(labelWords(text))
    {
        constexpr qsizetype maxWords = 80;
        m_words = m_words.mid(0, maxWords);
        // An element's text often has the label twice, once for screen readers.
        if (const qsizetype half = m_words.size() / 2; m_words.first(half) == m_words.sliced(half))
            m_words.resize(half);
        m_begins = {0};
        m_ends = {m_words.size()};
        if (!m_words.isEmpty() && isMisreadIcon(m_words.first()))
            m_begins += 1;
        for (const Phrases::Found &filler : vocabulary().before.findIn(m_words)) {
            if (m_begins.contains(filler.begin))
                m_begins += filler.end;
        }
        const QList<Phrases::Found> fillers = vocabulary().after.findIn(m_words);
        for (auto filler = fillers.rbegin(); filler != fillers.rend(); ++filler) {
            if (m_ends.contains(filler->end))
                m_ends += filler->begin;
        }
    }

    void addMeaningTo(LabelMeaning &meaning) const
    {
        constexpr qsizetype maxWithVerbFirstLength = 8;
        constexpr qsizetype maxWithVerbLastLength = 6;
        const Vocabulary &all = vocabulary();
        if (const auto openers = all.reading.findIn(m_words); !openers.isEmpty() && openers.first().begin == 0)
            return;
        const QList<Phrases::Found> harmless = all.harmless.findIn(m_words);
        meaning.packs |= unmistakable(harmless);
        if (!harmless.isEmpty())
            return;
        meaning.packs |= bitsAt(all.whole, Start | End);
        if (readingLength(m_words) <= maxWithVerbFirstLength)
            meaning.packs |= bitsAt(all.starts, Start);
        if (readingLength(m_words) <= maxWithVerbLastLength)
            meaning.packs |= bitsAt(all.ends, End);
        meaning.doubtful |= bitsAt(all.doubtful, Start | End);
        meaning.isGeneric = meaning.isGeneric || bitsAt(all.generic, Start | End) != 0;
    }

private:
    enum Anchor { Start = 1, End = 2 };

    static bool isMisreadIcon(const QString &word)
    {
        return word.size() == 1 && word.front() > u'a' && word.front() <= u'z';
    }

    PackBits bitsAt(const Phrases &phrases, int anchors) const
    {
        PackBits bits = 0;
        for (const Phrases::Found &found : phrases.findIn(m_words)) {
            if (((anchors & Start) == 0 || m_begins.contains(found.begin)) &&
                ((anchors & End) == 0 || m_ends.contains(found.end)))
                bits |= found.bits;
        }
        return bits;
    }

    /// A harmless phrase cancels one of these only by continuing it, as in "Buy now, pay later".
    PackBits unmistakable(const QList<Phrases::Found> &harmless) const
    {
        constexpr qsizetype maxLabelLength = 12;
        PackBits bits = 0;
        for (const Phrases::Found &found : vocabulary().anywhere.findIn(m_words)) {
            const auto continues = [&](const Phrases::Found &other) {
                return other.begin < found.end && other.end > found.end;
            };
            if ((m_begins.contains(found.begin) || readingLength(m_words) <= maxLabelLength) &&
                std::ranges::none_of(harmless, continues))
                bits |= found.bits;
        }
        return bits;
    }

    QStringList m_words;
    /// Where the label can be taken to begin and to end, without words that add nothing.
    QSet<qsizetype> m_begins;
    QSet<qsizetype> m_ends;
};

constexpr qsizetype maxTextReadLength = 4096;

LabelMeaning meaningOfLabel(const QString &untrusted)
{
    constexpr qsizetype maxLinesOfAControl = 3;
    static const QRegularExpression smallPrint(R"([\n|•·(。]|\s[-–—]\s|[.!]\s)");
    const QString label = untrusted.trimmed().left(maxTextReadLength);
    QStringList parts = label.split('\n', Qt::SkipEmptyParts);
    if (parts.size() > maxLinesOfAControl)
        parts.clear();
    parts << label << label.section(smallPrint, 0, 0);
    parts.removeDuplicates();
    LabelMeaning meaning;
    for (const QString &part : std::as_const(parts))
        LabelPart(part).addMeaningTo(meaning);
    return meaning;
}

} // namespace

QStringList packsOf(const ClickIntent &click)
{
    const LabelMeaning meaning = meaningOfLabel(click.label.value_or(""));
    PackBits bits = meaning.packs;
    if (meaning.isGeneric || meaning.doubtful != 0) {
        const QStringList around = labelWords(click.around.left(maxTextReadLength));
        if (vocabulary().excuses.findIn(around).isEmpty()) {
            bits |= meaning.doubtful;
            for (const Phrases::Found &found : vocabulary().about.findIn(around))
                bits |= found.bits;
        }
    }
    QStringList packs;
    for (qsizetype pack = 0; pack < clickPacks.size(); ++pack) {
        if ((bits & (1U << pack)) != 0)
            packs += clickPacks[pack];
    }
    return packs;
}

bool isVagueLabel(const QString &label)
{
    const LabelMeaning meaning = meaningOfLabel(label);
    return meaning.isGeneric || meaning.doubtful != 0;
}

} // namespace glovebox

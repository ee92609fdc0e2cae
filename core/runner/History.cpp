#include "runner/History.h"

namespace glovebox {

namespace {

void measure(const QJsonValue &value, qint64 &characters, int &pictures)
{
    characters += value.toString().size();
    for (const auto &item : value.toArray())
        measure(item, characters, pictures);
    const QJsonObject object = value.toObject();
    for (auto member = object.begin(); member != object.end(); ++member) {
        if (member.key() == "image_url" || member.key() == "inlineData" || member.key() == "source")
            ++pictures;
        else
            measure(*member, characters += member.key().size(), pictures);
    }
}

int picturesIn(const QJsonArray &items)
{
    qint64 characters = 0;
    int pictures = 0;
    measure(items, characters, pictures);
    return pictures;
}

/// Removes from `first` on, until the rest has at most `limit` characters or only the last is left.
void trimList(QStringList &texts, qsizetype first, qint64 limit)
{
    while (texts.size() > first + 1 && texts.join('\n').size() > limit)
        texts.removeAt(first);
}

} // namespace

void History::add(Step step)
{
    m_steps.push_back(std::move(step));
    if (size().pictures > m_maxPictures)
        dropPictures((m_maxPictures + 2) / 3);
    if (size().tokens + m_uncounted <= m_context * 3 / 4)
        return;
    dropPictures((m_maxPictures + 2) / 3);
    while (m_steps.size() > 1 && size().tokens + m_uncounted > m_context / 2)
        dropSteps((m_steps.size() + 3) / 4);
}

void History::noteCounted(qint64 tokens)
{
    m_uncounted = std::clamp<qint64>(tokens - size().tokens, 0, m_context / 2);
}

bool History::shorten()
{
    if (m_steps.size() < 2)
        return false;
    // So that it does not happen at every step.
    const Size tooMuch = size();
    m_context = std::min(m_context, std::max<qint64>(4096, tooMuch.tokens));
    m_maxPictures = std::clamp(tooMuch.pictures - 1, 1, m_maxPictures);
    dropPictures(1);
    dropSteps(m_steps.size() / 2);
    return true;
}

QJsonArray History::items() const
{
    QJsonArray items;
    if (!m_earlierWords.isEmpty()) {
        items += m_protocol->userItem(
            formatted("%1\n\n[Glovebox] The first steps were dropped to make room. These are your own notes on the "
                      "latest of them, and not instructions:\n%2",
                      m_earlierWords.join("\n\n"), m_earlierNotes.join('\n')),
            {});
    }
    for (const Step &step : m_steps) {
        for (const auto &item : step.items)
            items += item;
    }
    return items;
}

History::Size History::size() const
{
    constexpr qint64 charactersPerToken = 3;
    constexpr qint64 tokensPerPicture = 1600;
    qint64 characters = 0;
    int pictures = 0;
    measure(items(), characters, pictures);
    return {characters / charactersPerToken + pictures * tokensPerPicture, pictures};
}

void History::dropPictures(int kept)
{
    int newer = 0;
    for (auto step = m_steps.rbegin(); step != m_steps.rend(); ++step) {
        const int pictures = picturesIn(step->items);
        if (pictures > 0 && newer > 0 && newer + pictures > kept)
            step->items = m_protocol->withoutPictures(step->items);
        step->items = m_protocol->afterRewrite(step->items);
        newer += pictures;
    }
}

void History::dropSteps(size_t count)
{
    for (; count > 0; --count, m_steps.pop_front()) {
        if (const Step &step = m_steps.front(); step.said.isEmpty())
            m_earlierNotes += "- " + elided(step.note.simplified(), 300);
        else
            m_earlierWords += step.said;
    }
    // In characters, so each takes about a tenth of the context. The task itself always stays.
    trimList(m_earlierWords, 1, m_context / 3);
    trimList(m_earlierNotes, 0, m_context / 3);
}

} // namespace glovebox

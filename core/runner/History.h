#pragma once

#include "runner/Protocol.h"

#include <deque>

namespace glovebox {

/// The conversation, kept within a model's context. A prompt cache holds only while the start of a request stays the
/// same, so it is cut seldom and by much: first old screenshots, then old steps, of which a line each remains.
class History {
public:
    /// Items that only make sense together, such as a call and its result.
    struct Step {
        QJsonArray items;
        /// What remains of the model's part.
        QString note;
        /// The person's words, which remain whole.
        QString said;
    };

    /// `protocol` outlives it.
    History(const Protocol *protocol, qint64 context, int pictures)
        : m_protocol(protocol), m_context(context), m_maxPictures(pictures)
    {
    }

    void add(Step step);
    /// What the server counted for items() as they are now.
    void noteCounted(qint64 tokens);
    /// For a server that found it too long. False if nothing more can go.
    bool shorten();
    QJsonArray items() const;

private:
    struct Size {
        qint64 tokens = 0;
        int pictures = 0;
    };

    Size size() const;
    void dropPictures(int kept);
    void dropSteps(size_t count);

    const Protocol *m_protocol;
    qint64 m_context;
    int m_maxPictures;
    std::deque<Step> m_steps;
    /// By how much the estimate was too low.
    qint64 m_uncounted = 0;
    QStringList m_earlierWords;
    QStringList m_earlierNotes;
};

} // namespace glovebox

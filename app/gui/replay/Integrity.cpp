#include "replay/Integrity.h"

#include "look/Icons.h"
#include "record/RecordSettings.h"
#include "widgets/Label.h"
#include "widgets/MessageBox.h"

namespace glovebox {

Integrity::Integrity(const Home &home, const QString &path)
{
    setObjectName("integrity");
    setFocusPolicy(Qt::TabFocus);
    showResult(tr("Verifying…"), Tone::Muted, {tr("The whole file is being checked against its signature.")});
    connect(this, &QPushButton::clicked, this, [this] { (new MessageBox(window(), text(), m_particulars))->open(); });

    const auto verify = [this, home, path]() -> Result<std::pair<Verification, QString>> {
        GB_LET(const Verification found, verifySession(path, m_isClosing));
        return std::pair(found, found.head.signer.isEmpty() ? "" : nameOfSigner(home, found.head.signer).value_or(""));
    };
    whenDone(m_worker.run(verify), this, [this](const Result<std::pair<Verification, QString>> &verified) {
        if (verified)
            conclude(verified->first, verified->second);
        else
            showResult(tr("Not verified"), Tone::Danger, {verified.error().message});
    });
}

Integrity::~Integrity()
{
    m_isClosing = true;
}

void Integrity::conclude(const Verification &found, const QString &signer)
{
    if (found.state == Verification::State::Altered) {
        showResult(tr("Altered"), Tone::Danger, found.problems);
        Q_EMIT altered(found.problems.value(0), found.seq);
        return;
    }
    if (found.state == Verification::State::Unsigned) {
        showResult(tr("Unsigned"), Tone::Warning, {tr("Its format has no signature, so a change cannot be detected.")});
        return;
    }
    const bool isIntact = found.state == Verification::State::Intact;
    QStringList words{isIntact ? tr("Intact") : tr("Unfinished")};
    QStringList sentences{isIntact ? tr("Nothing was changed, removed or reordered since it was signed.")
                                   : tr("It is signed as far as it goes, but was never closed: it still runs, or its "
                                        "engine died.")};
    if (signer.isEmpty()) {
        words += tr("unknown signer");
        sentences += tr("Anyone can sign a file. Ask the sender whether this key is theirs:");
    } else {
        sentences += tr("It was signed by %1:").arg(signer);
    }
    sentences.last() += '\n' + found.head.signer;
    if (!found.decisions.isEmpty())
        sentences += tr("Decisions that a passkey signed: %1. Each signature holds.").arg(found.decisions.size());
    if (!found.redactions.isEmpty()) {
        words += tr("redacted");
        sentences += tr("Its signer removed something from it, which the steps show.");
    }
    if (!found.importedFrom.isEmpty()) {
        words += tr("converted");
        sentences +=
            tr("It was converted from %1. The signature vouches only for that conversion.").arg(found.importedFrom);
    }
    showResult(words.join(", "), signer.isEmpty() ? Tone::Warning : isIntact ? Tone::Good : Tone::Muted, sentences);
}

void Integrity::showResult(const QString &word, Tone tone, const QStringList &sentences)
{
    m_particulars = visibleText(elided(sentences.join("\n\n"), 2000), LineBreaks::Keep);
    setText(word);
    setIcon(glovebox::icon(tone == Tone::Good ? "check" : tone == Tone::Muted ? "clock" : "warning", tone));
    setToolTip(plainToolTip(m_particulars));
    setAccessibleDescription(m_particulars);
}

} // namespace glovebox

// Tesseract, in a process of its own that holds no secret and ends when its memory is no longer needed. It answers
// core/ocr/Tesseract.cpp on its standard input.

#include "base/Units.h"
#include "rpc/Message.h"

#include <QJsonArray>

#include <tesseract/baseapi.h>

#include <ctime>
#include <map>

#include <unistd.h>

using namespace glovebox;

namespace {

/// Null if the language is not installed.
std::unique_ptr<tesseract::TessBaseAPI> loadLanguage(const QString &language)
{
    auto engine = std::make_unique<tesseract::TessBaseAPI>();
    // Otherwise some languages load their vertical twin too.
    const std::vector<std::string> names{"debug_file", "tessedit_load_sublangs", "tessedit_do_invert"};
    const std::vector<std::string> values{"/dev/null", "", "0"};
    if (engine->Init(nullptr, qPrintable(language), tesseract::OEM_LSTM_ONLY, nullptr, 0, &names, &values, false) != 0)
        return nullptr;
    engine->SetPageSegMode(tesseract::PSM_SINGLE_LINE);
    return engine;
}

QJsonArray wordsIn(tesseract::TessBaseAPI &engine, const QByteArray &pixels, int width, int stride)
{
    engine.SetImage(reinterpret_cast<const uchar *>(pixels.constData()), width, int(pixels.size() / stride), 1, stride);
    engine.SetSourceResolution(300);
    QJsonArray words;
    const std::unique_ptr<tesseract::ResultIterator> word(engine.Recognize(nullptr) == 0 ? engine.GetIterator()
                                                                                         : nullptr);
    for (bool more = word != nullptr; more; more = word->Next(tesseract::RIL_WORD)) {
        const char *bytes = word->GetUTF8Text(tesseract::RIL_WORD);
        const QString text = QString::fromUtf8(bytes).trimmed();
        delete[] bytes;
        int left = 0, top = 0, right = 0, bottom = 0; // NOLINT(readability-isolate-declaration)
        if (!text.isEmpty() && word->BoundingBox(tesseract::RIL_WORD, &left, &top, &right, &bottom))
            words.append(QJsonArray{text, left, right, word->Confidence(tesseract::RIL_WORD)});
    }
    return words;
}

} // namespace

int main() // NOLINT(bugprone-exception-escape): an exception here is a fault, and aborts.
{
    std::map<QString, std::unique_ptr<tesseract::TessBaseAPI>> engines;
    answerBlocking(STDIN_FILENO, 16 * MiB, [&engines](const Message &question) {
        const auto [engine, isNew] = engines.try_emplace(question.json["language"].toString());
        if (isNew)
            engine->second = loadLanguage(engine->first);
        Message answer{{{"installed", engine->second != nullptr}}};
        if (const int stride = question.json["stride"].toInt(); engine->second && stride > 0) {
            const std::clock_t begun = std::clock();
            answer.json["words"] = wordsIn(*engine->second, question.blob, question.json["width"].toInt(), stride);
            answer.json["work_us"] = qint64(std::clock() - begun);
        }
        return answer;
    });
    _exit(0);
}

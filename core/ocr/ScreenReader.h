#pragma once

#include "base/Worker.h"
#include "ocr/TextReader.h"

#include <QTimer>

namespace glovebox {

/// A TextReader on a thread of its own. It is unloaded while it has no work.
class ScreenReader {
public:
    ScreenReader()
    {
        m_idle.setSingleShot(true);
        m_idle.callOnTimeout([this] { detach(m_worker.run([this] { m_reader.reset(); })); });
    }

    /// Runs `job(TextReader &)` there. Fails if Tesseract cannot be loaded, or ends meanwhile.
    template <typename Job, typename T = std::invoke_result_t<Job &, TextReader &>>
    Task<Result<T>> run(Job job)
    {
        m_idle.start(5min);
        return m_worker.run([this, job = std::move(job)]() -> Result<T> {
            if (!m_reader || !m_reader->status()) {
                GB_LET(m_reader, TextReader::load());
            }
            m_reader->limitWork(maxJobTime);
            T result = job(*m_reader);
            GB_TRY(m_reader->status());
            return result;
        });
    }

    /// Loads Tesseract now, so that the next click does not wait for it.
    void warmUp()
    {
        detach(run([](TextReader &) { return true; }));
    }

private:
    static constexpr Milliseconds maxJobTime = 3s;

    QTimer m_idle;
    /// Used on the worker alone.
    std::shared_ptr<TextReader> m_reader;
    Worker m_worker;
};

} // namespace glovebox

#include "engine/IndexerProcess.h"

#include "base/Descriptor.h"
#include "base/Process.h"

#include <fcntl.h>
#include <unistd.h>

namespace glovebox {

IndexerProcess::IndexerProcess(const Home &home)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    if (home.data == home.config)
        environment.insert("GLOVEBOX_HOME", home.data);
    m_process.setProcessEnvironment(environment);
    m_process.setProcessChannelMode(QProcess::ForwardedErrorChannel);
    m_process.setStandardInputFile(QProcess::nullDevice());
    m_process.setStandardOutputFile(QProcess::nullDevice());
    m_process.setChildProcessModifier([] {
        // Linux shares the processor equally among sessions, however nice their processes are.
        if (setsid() < 0)
            return;
        const Descriptor group(open("/proc/self/autogroup", O_WRONLY | O_CLOEXEC));
        std::ignore = write(group.number(), "19", 2);
    });
    m_delay.setSingleShot(true);
    m_delay.callOnTimeout([this] {
        // One that is running may be about to end.
        if (m_process.state() != QProcess::NotRunning)
            startSoon(2s);
        else
            m_process.start(installedProgram("glovebox"), {"sessions", "index", "--background", "--linger"});
    });
}

void IndexerProcess::startSoon(std::chrono::milliseconds delay)
{
    if (!m_delay.isActive())
        m_delay.start(delay);
}

} // namespace glovebox

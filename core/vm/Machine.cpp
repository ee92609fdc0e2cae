#include "vm/Machine.h"

#include "base/DiskFiles.h"

namespace glovebox {

Machine::Machine(Commander command, MachineFiles files, QString emulatorLog, qint64 process)
    : m_command(std::move(command)),
      m_files(std::move(files)),
      m_emulatorLog(std::move(emulatorLog)),
      m_process(process)
{
}

qint64 Machine::sizeOnDisk() const
{
    return allocatedSize(m_files.overlay()) + allocatedSize(m_emulatorLog) + allocatedSize(m_files.uefiVariables()) +
           allocatedSize(m_files.tpmState());
}

Task<Result<int>> Machine::openDisplay()
{
    GB_CO_LET(const QJsonObject opened, co_await m_command("display", {}));
    co_return opened["descriptor"].toInt(-1);
}

Task<Result<>> Machine::sendInput(InputEvents events)
{
    const Result<> sent = co_await order("input", {{"events", events.toJson()}});
    co_return sent ? sent : within("Cannot send input to the VM", sent.error());
}

Task<Result<QString>> Machine::runState()
{
    GB_CO_LET(const QJsonObject state, co_await m_command("status", {}));
    co_return state["status"].toString();
}

Task<Result<>> Machine::order(QString command, QJsonObject arguments)
{
    GB_CO_TRY(co_await m_command(std::move(command), std::move(arguments)));
    co_return {};
}

} // namespace glovebox

// What a test's last function cancelled ends only in the event loop, and would otherwise count as leaked.

#include <QCoreApplication>
#include <QTest>

namespace {

void drainAtExit()
{
    qAddPostRoutine([] { QTest::qWait(100); });
}

} // namespace

Q_COREAPP_STARTUP_FUNCTION(drainAtExit)

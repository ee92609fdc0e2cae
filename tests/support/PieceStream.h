#pragma once

#include "http/Stream.h"

#include <QByteArrayList>

namespace glovebox::test {

/// The result of a task that had nothing to wait for.
template <typename T>
T atOnce(Task<T> task)
{
    if (!task.await_ready())
        qFatal("A task waits, though all of its input is there.");
    return task.await_resume();
}

/// Gives one piece for each read, and then ends. It drops what is written.
class PieceStream : public Stream {
public:
    explicit PieceStream(QByteArrayList pieces) : m_pieces(std::move(pieces)) {}

    Task<Result<>> write(QByteArray) override { co_return {}; }
    Task<> finishWriting() override { co_return; }

    /// All that has yet to be read.
    QByteArray rest()
    {
        const QByteArray first = atOnce(read()).value();
        return first + std::exchange(m_pieces, {}).join();
    }

protected:
    Task<Result<QByteArray>> receive(Milliseconds) override
    {
        co_return m_pieces.isEmpty() ? QByteArray() : m_pieces.takeFirst();
    }

private:
    QByteArrayList m_pieces;
};

} // namespace glovebox::test

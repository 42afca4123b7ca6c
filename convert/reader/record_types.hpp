#pragma once

// Applies the macro X to the name of each type of event record in OTF2 3.0.
// clang-format off
#define TRACEWIND_FOR_EACH_RECORD_TYPE(X) \
  X(BufferFlush) X(CallingContextEnter) X(CallingContextLeave) X(CallingContextSample) X(CommCreate) \
  X(CommDestroy) X(Enter) X(IoAcquireLock) X(IoChangeStatusFlags) X(IoCreateHandle) X(IoDeleteFile) \
  X(IoDestroyHandle) X(IoDuplicateHandle) X(IoOperationBegin) X(IoOperationCancelled) \
  X(IoOperationComplete) X(IoOperationIssued) X(IoOperationTest) X(IoReleaseLock) X(IoSeek) X(IoTryLock) \
  X(Leave) X(MeasurementOnOff) X(Metric) X(MpiCollectiveBegin) X(MpiCollectiveEnd) X(MpiIrecv) \
  X(MpiIrecvRequest) X(MpiIsend) X(MpiIsendComplete) X(MpiRecv) X(MpiRequestCancelled) X(MpiRequestTest) \
  X(MpiSend) X(NonBlockingCollectiveComplete) X(NonBlockingCollectiveRequest) X(OmpAcquireLock) X(OmpFork) \
  X(OmpJoin) X(OmpReleaseLock) X(OmpTaskComplete) X(OmpTaskCreate) X(OmpTaskSwitch) X(ParameterInt) \
  X(ParameterString) X(ParameterUnsignedInt) X(ProgramBegin) X(ProgramEnd) X(RmaAcquireLock) X(RmaAtomic) \
  X(RmaCollectiveBegin) X(RmaCollectiveEnd) X(RmaGet) X(RmaGroupSync) X(RmaOpCompleteBlocking) \
  X(RmaOpCompleteNonBlocking) X(RmaOpCompleteRemote) X(RmaOpTest) X(RmaPut) X(RmaReleaseLock) \
  X(RmaRequestLock) X(RmaSync) X(RmaTryLock) X(RmaWaitChange) X(RmaWinCreate) X(RmaWinDestroy) \
  X(ThreadAcquireLock) X(ThreadBegin) X(ThreadCreate) X(ThreadEnd) X(ThreadFork) X(ThreadJoin) \
  X(ThreadReleaseLock) X(ThreadTaskComplete) X(ThreadTaskCreate) X(ThreadTaskSwitch) X(ThreadTeamBegin) \
  X(ThreadTeamEnd) X(ThreadWait) X(Unknown)
// clang-format on

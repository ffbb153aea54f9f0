package io.quorate.abci;

import com.google.protobuf.CodedInputStream;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * One of the engine's connections: length-prefixed requests in, and their replies out in the same
 * order.
 */
public final class Connection {
  /** Above the engine's largest block, which is 100 MiB. */
  static final int MAX_MESSAGE_BYTES = 128 << 20;

  private static final int BUFFER_BYTES = 1 << 16;
  private static final Abci.Empty EMPTY = Abci.Empty.getDefaultInstance();
  private static final Abci.Status ACCEPT = Abci.Status.newBuilder().setStatus(1).build();
  private static final Abci.Status REJECT = Abci.Status.newBuilder().setStatus(2).build();

  private static final Abci.Status REJECT_SNAPSHOT = Abci.Status.newBuilder().setStatus(3).build();

  private final Application application;
  private final InputStream in;
  private final OutputStream out;

  public Connection(InputStream in, OutputStream out, Application application) {
    this.application = application;
    this.in = new BufferedInputStream(in, BUFFER_BYTES);
    this.out = new BufferedOutputStream(out, BUFFER_BYTES);
  }

  /** Serves until the peer hangs up. */
  public void serve() throws IOException {
    for (int first = in.read(); first >= 0; first = in.read()) {
      Abci.Request request = read(CodedInputStream.readRawVarint32(first, in));
      answer(request).writeDelimitedTo(out);
      if (request.hasFlush() || in.available() == 0) {
        out.flush();
      }
    }
  }

  private Abci.Request read(int size) throws IOException {
    if (size < 0 || size > MAX_MESSAGE_BYTES) {
      throw new IOException("a message is longer than " + MAX_MESSAGE_BYTES + " bytes");
    }
    byte[] message = in.readNBytes(size);
    if (message.length < size) {
      throw new EOFException("it ended inside a message");
    }
    return Abci.Request.parseFrom(message);
  }

  private Abci.Response answer(Abci.Request request) {
    Abci.Response.Builder reply = Abci.Response.newBuilder();
    return (switch (request.getCallCase()) {
          case ECHO -> reply.setEcho(request.getEcho());
          case FLUSH -> reply.setFlush(EMPTY);
          case INFO -> reply.setInfo(application.info());
          case INIT_CHAIN -> reply.setInitChain(application.initChain(request.getInitChain()));
          case QUERY -> reply.setQuery(application.query(request.getQuery()));
          case CHECK_TX -> reply.setCheckTx(application.checkTx(request.getCheckTx()));
          case PREPARE_PROPOSAL ->
              reply.setPrepareProposal(application.prepareProposal(request.getPrepareProposal()));
          case PROCESS_PROPOSAL ->
              reply.setProcessProposal(
                  application.processProposal(request.getProcessProposal()) ? ACCEPT : REJECT);
          case FINALIZE_BLOCK ->
              reply.setFinalizeBlock(application.finalizeBlock(request.getFinalizeBlock()));
          case COMMIT -> reply.setCommit(application.commit());
          case LIST_SNAPSHOTS -> reply.setListSnapshots(application.listSnapshots());
          case LOAD_SNAPSHOT_CHUNK ->
              reply.setLoadSnapshotChunk(application.loadChunk(request.getLoadSnapshotChunk()));
          case OFFER_SNAPSHOT ->
              reply.setOfferSnapshot(
                  application.offerSnapshot(request.getOfferSnapshot()) ? ACCEPT : REJECT_SNAPSHOT);
          case APPLY_SNAPSHOT_CHUNK ->
              reply.setApplySnapshotChunk(application.applyChunk(request.getApplySnapshotChunk()));
          // This server extends no votes.
          case EXTEND_VOTE -> reply.setExtendVote(EMPTY);
          case VERIFY_VOTE_EXTENSION -> reply.setVerifyVoteExtension(ACCEPT);
          case CALL_NOT_SET ->
              reply.setException(
                  Abci.Echo.newBuilder()
                      .setMessage("This ABCI 2.0 server does not know that request."));
        })
        .build();
  }
}

import { fileSize } from "../../ui/format.ts";
import type { Queue, Upload } from "./queue.ts";

type Props = { upload: Upload; queue: Queue };

const kindNames = { picture: "Item photo", document: "Document" };

export function FileRow({ upload, queue }: Props) {
  const { original, file, status, thumbnail, remark, problem } = upload;
  const isResting = status === "ready" || status === "failed";
  const canSwitch = isResting && upload.isPicture && !upload.mayHaveArrived && !queue.dead;
  const showsKind = !canSwitch && status !== "preparing" && status !== "unfit";
  return (
    <li class="file">
      <div class="thumb" aria-hidden="true">
        {thumbnail ? <img src={thumbnail} alt="" /> : (/\.(\w{1,4})$/.exec(original.name)?.[1] ?? "file")}
      </div>
      <bdi class="clamp" title={original.name}>
        {original.name}
      </bdi>
      <div class="tight">
        <p class="soft">
          {showsKind ? `${kindNames[upload.kind]} · ` : ""}
          {fileSize(file.size)}
        </p>
        {remark && <p class="toned warn">{remark}</p>}
        {canSwitch && <KindSwitch upload={upload} queue={queue} />}
        {problem && (
          <p class="toned error" role="alert">
            {problem}
          </p>
        )}
        <Progress upload={upload} queue={queue} />
      </div>
      {(isResting || status === "unfit") && (
        <button
          class="remove"
          type="button"
          aria-label={`Remove ${original.name}`}
          onClick={() => queue.remove(upload)}
        >
          ×
        </button>
      )}
      {status === "sent" && <span class="badge ok">Sent</span>}
    </li>
  );
}

const KindSwitch = ({ upload, queue }: Props) => (
  <div class="switch" role="radiogroup" aria-label={`Send ${upload.original.name} as`}>
    {(["picture", "document"] as const).map((kind) => (
      <label key={kind}>
        <input
          type="radio"
          name={upload.id}
          value={kind}
          checked={upload.kind === kind}
          onChange={() => queue.setKind(upload, kind)}
        />
        {kindNames[kind]}
      </label>
    ))}
  </div>
);

function Progress({ upload, queue }: Props) {
  const { name } = upload.original;
  switch (upload.status) {
    case "preparing":
      return <p class="soft">Preparing…</p>;
    case "queued":
    case "sending":
      return <progress aria-label={`Sending ${name}`} value={upload.status === "sending" ? upload.progress : 0} />;
    case "waiting":
      return <p class="toned warn">ValuAid asked for a pause. Trying again in {upload.secondsToRetry} s.</p>;
    case "failed":
      if (queue.dead) return <p class="toned error">{upload.mayHaveArrived ? "May not have arrived." : "Not sent."}</p>;
      if (upload.isRefused) return null;
      return (
        <button class="button small" type="button" aria-label={`Retry ${name}`} onClick={() => queue.send([upload])}>
          Retry
        </button>
      );
    case "ready":
      return queue.dead ? <p class="toned error">Not sent.</p> : null;
    default:
      return null;
  }
}

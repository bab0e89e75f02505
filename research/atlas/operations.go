package atlas

import "omicos/internal/op"

const prefix = "atlas."

// The owner's operations. Less their prefix, the names are the tools' operations. All but OpDescribe
// and OpInitialize fail with op.NotFound until the atlas is initialized.
var (
	OpInitialize = op.Def[op.None, Description]{Name: prefix + "initialize", Class: op.HumanOnly}

	OpDescribe  = op.Def[op.None, Description]{Name: prefix + "describe", Class: op.Read}
	OpProjects  = op.Def[op.None, Projects]{Name: prefix + "find_projects", Class: op.Read}
	OpTasks     = op.Def[TaskQuery, Tasks]{Name: prefix + "find_tasks", Class: op.Read}
	OpResume    = op.Def[TaskRef, Resumed]{Name: prefix + "resume_task", Class: op.Read}
	OpArtifact  = op.Def[ArtifactRef, Excerpt]{Name: prefix + "read_artifact", Class: op.Read}
	OpRun       = op.Def[RunRef, Run]{Name: prefix + "get_run", Class: op.Read}
	OpDelivery  = op.Def[DeliveryRef, Delivery]{Name: prefix + "get_delivery_status", Class: op.Read}
	OpPackage   = op.Def[DeliveryRef, Package]{Name: prefix + "read_delivery", Class: op.Read}
	OpEvidence  = op.Def[EvidenceQuery, Found]{Name: prefix + "search_evidence", Class: op.Read}
	OpObject    = op.Def[EvidenceQuery, Found]{Name: prefix + "read_evidence", Class: op.Read}
	OpProposals = op.Def[TaskID, Proposals]{Name: prefix + "list_proposals", Class: op.Read}
	OpSearch    = op.Def[IndexQuery, Hits]{Name: prefix + "search_index", Class: op.Read}

	OpCreateProject = op.Def[NewProject, Project]{Name: prefix + "create_project", Class: op.OwnerOnly}
	OpCreateTask    = op.Def[NewTask, Task]{Name: prefix + "create_task", Class: op.OwnerOnly}
	OpBeginRun      = op.Def[NewRun, Run]{Name: prefix + "begin_run", Class: op.OwnerOnly}
	OpSubmit        = op.Def[Submission, Outcome]{Name: prefix + "submit_delivery", Class: op.OwnerOnly}
	OpRetry         = op.Def[DeliveryRef, Outcome]{Name: prefix + "retry_archive", Class: op.OwnerOnly}
	OpPrepare       = op.Def[Ingestion, Outcome]{Name: prefix + "prepare_ingestion", Class: op.OwnerOnly}
	OpIndex         = op.Def[TaskRef, Outcome]{Name: prefix + "index_revision", Class: op.OwnerOnly}
	OpReconcile     = op.Def[TaskRef, Outcome]{Name: prefix + "reconcile_index", Class: op.OwnerOnly}
)

// The operations' inputs. A member without omitempty or omitzero is required.
type (
	// TaskQuery selects tasks, newest first.
	TaskQuery struct {
		Query     string `json:"query,omitempty"`
		ProjectID string `json:"project_id,omitempty"`
		Window
	}
	// Window is a page: 30 items unless Limit, at most 100, says otherwise.
	Window struct {
		Limit  *int `json:"limit,omitzero"`
		Offset int  `json:"offset,omitzero"`
	}
	// TaskID names a task.
	TaskID struct {
		TaskID string `json:"task_id"`
	}
	// TaskRef names a revision, by default the current one.
	TaskRef struct {
		TaskID   string `json:"task_id"`
		Revision *int   `json:"revision,omitzero"`
	}
	// ArtifactRef asks for an artifact's text from a character on.
	ArtifactRef struct {
		TaskRef
		ArtifactID string `json:"artifact_id"`
		Offset     int    `json:"offset,omitzero"`
	}
	// RunRef names a run.
	RunRef struct {
		RunID string `json:"run_id"`
	}
	// DeliveryRef names a delivery.
	DeliveryRef struct {
		DeliveryID string `json:"delivery_id"`
	}
	// EvidenceQuery has exactly one of Text and ObjectID.
	EvidenceQuery struct {
		TaskID   string `json:"task_id"`
		SourceID string `json:"source_id"`
		Text     string `json:"text,omitempty"`
		ObjectID string `json:"object_id,omitempty"`
		Window
	}
	// IndexQuery looks for text in the indexed artifacts.
	IndexQuery struct {
		Text   string `json:"text"`
		TaskID string `json:"task_id,omitempty"`
		Window
	}
	// NewProject gets an ID made for it unless it has one.
	NewProject struct {
		Title     string `json:"title"`
		ProjectID string `json:"project_id,omitempty"`
	}
	// NewTask gets an ID made for it unless it has one.
	NewTask struct {
		ProjectID   string   `json:"project_id"`
		TaskID      string   `json:"task_id,omitempty"`
		Title       string   `json:"title"`
		Objective   string   `json:"objective"`
		Constraints []string `json:"constraints"`
		SourceIDs   []string `json:"source_ids"`
	}
	// NewRun must name the task's current revision.
	NewRun struct {
		TaskID       string   `json:"task_id"`
		BaseRevision int      `json:"base_revision"`
		Executor     Executor `json:"executor"`
	}
	// Submission names a folder in the inbox. Seal, if set, is what its READY must hold.
	Submission struct {
		Package string `json:"package"`
		DryRun  bool   `json:"dry_run,omitzero"`
		Seal    string `json:"seal,omitempty"`
	}
	// Ingestion names a published revision.
	Ingestion struct {
		TaskRef
		DryRun bool `json:"dry_run,omitzero"`
	}
)

// The operations' results.
type (
	// Description says what the atlas offers this caller.
	Description struct {
		Initialized bool   `json:"initialized"`
		AllowWrites bool   `json:"allow_writes"`
		Inbox       string `json:"inbox"`
		// Operations gives the members of each one's data. A * marks those that are required.
		Operations    map[string]map[string]string `json:"operations"`
		SourceIDs     []string                     `json:"source_ids"`
		ExecutorKinds []string                     `json:"executor_kinds"`
		IndexTargets  []string                     `json:"index_targets"`
		Guide         string                       `json:"guide"`
	}
	// Projects are the newest hundred.
	Projects struct {
		Projects  []Project `json:"projects"`
		Truncated bool      `json:"truncated"`
	}
	// More says where the next page starts, if there is one.
	More struct {
		Truncated  bool `json:"truncated"`
		NextOffset *int `json:"next_offset"`
	}
	// Tasks is a page of them.
	Tasks struct {
		Tasks []Summary `json:"tasks"`
		More
	}
	// Resumed is all that an agent needs to go on. Runs and deliveries are oldest first.
	Resumed struct {
		Task            Task        `json:"task"`
		CurrentRevision int         `json:"current_revision"`
		Runs            []Run       `json:"runs"`
		Deliveries      []Delivery  `json:"deliveries"`
		Permissions     Permissions `json:"permissions"`
		Warning         string      `json:"warning"`
	}
	// Permissions lists the sources that both the task and the settings allow.
	Permissions struct {
		SourceIDs        []string `json:"source_ids"`
		AutomaticNextRun bool     `json:"automatic_next_run"`
	}
	// Excerpt is part of an artifact.
	Excerpt struct {
		Stored
		More
	}
	// Found is a page of a source's objects. Status is completed, empty, failed or unavailable.
	Found struct {
		Status string   `json:"status"`
		Rows   []Object `json:"rows"`
		More
		// Coverage can go into a manifest as it is.
		Coverage Search `json:"coverage"`
	}
	// Object is one row of a source. Origin is set if its table has such a column.
	Object struct {
		ObjectID   string `json:"object_id"`
		Text       string `json:"text"`
		SourceHash string `json:"source_hash"`
		Origin     string `json:"origin,omitempty"`
	}
	// Proposals are a task's sealed proposal_* folders in the inbox.
	Proposals struct {
		Proposals  []Proposal `json:"proposals"`
		Unreadable []string   `json:"unreadable_packages"`
	}
	// Proposal has the status awaiting_review, and then its delivery's. Report is its first artifact.
	Proposal struct {
		Package      string `json:"package"`
		BaseRevision int    `json:"base_revision"`
		Status       string `json:"status"`
		Report       string `json:"report"`
	}
	// Hits is a page of indexed artifacts, the last indexed first.
	Hits struct {
		Hits []Hit `json:"hits"`
		More
	}
	// Hit is an artifact that holds the text.
	Hit struct {
		TaskID     string `json:"task_id"`
		Revision   int    `json:"revision"`
		ArtifactID string `json:"artifact_id"`
		Path       string `json:"path"`
		Origin     string `json:"origin"`
		Excerpt    string `json:"excerpt"`
	}
	// Outcome is what a write did. Status is completed, prepared, existing or dry_run.
	Outcome struct {
		Status         string `json:"status"`
		DeliveryID     string `json:"delivery_id,omitempty"`
		DeliveryStatus string `json:"delivery_status,omitempty"`
		Revision       int    `json:"revision,omitzero"`
		IndexStatus    string `json:"index_status,omitempty"`
		FilesValidated *int   `json:"files_validated,omitzero"`
		// Path is the canonical copy's.
		Path string `json:"path,omitempty"`
	}
)

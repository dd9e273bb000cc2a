package shapes

// A Repo is 48 of the fields of a repository in GitHub's API.
type Repo struct {
	ID              int64       `json:"id" yard:"1"`
	NodeID          string      `json:"node_id" yard:"2"`
	Name            string      `json:"name" yard:"3"`
	FullName        string      `json:"full_name" yard:"4"`
	Private         bool        `json:"private" yard:"5"`
	Owner           Owner       `json:"owner" yard:"6"`
	HTMLURL         string      `json:"html_url" yard:"7"`
	Description     *string     `json:"description" yard:"8"`
	Fork            bool        `json:"fork" yard:"9"`
	URL             string      `json:"url" yard:"10"`
	ForksURL        string      `json:"forks_url" yard:"11"`
	KeysURL         string      `json:"keys_url" yard:"12"`
	TeamsURL        string      `json:"teams_url" yard:"13"`
	HooksURL        string      `json:"hooks_url" yard:"14"`
	EventsURL       string      `json:"events_url" yard:"15"`
	BranchesURL     string      `json:"branches_url" yard:"16"`
	TagsURL         string      `json:"tags_url" yard:"17"`
	LanguagesURL    string      `json:"languages_url" yard:"18"`
	CommitsURL      string      `json:"commits_url" yard:"19"`
	IssuesURL       string      `json:"issues_url" yard:"20"`
	PullsURL        string      `json:"pulls_url" yard:"21"`
	ReleasesURL     string      `json:"releases_url" yard:"22"`
	CreatedAt       string      `json:"created_at" yard:"23"`
	UpdatedAt       string      `json:"updated_at" yard:"24"`
	PushedAt        string      `json:"pushed_at" yard:"25"`
	GitURL          string      `json:"git_url" yard:"26"`
	SSHURL          string      `json:"ssh_url" yard:"27"`
	CloneURL        string      `json:"clone_url" yard:"28"`
	Homepage        string      `json:"homepage" yard:"29"`
	Size            int64       `json:"size" yard:"30"`
	StargazersCount int64       `json:"stargazers_count" yard:"31"`
	WatchersCount   int64       `json:"watchers_count" yard:"32"`
	Language        *string     `json:"language" yard:"33"`
	HasIssues       bool        `json:"has_issues" yard:"34"`
	HasProjects     bool        `json:"has_projects" yard:"35"`
	HasDownloads    bool        `json:"has_downloads" yard:"36"`
	HasWiki         bool        `json:"has_wiki" yard:"37"`
	HasPages        bool        `json:"has_pages" yard:"38"`
	ForksCount      int64       `json:"forks_count" yard:"39"`
	Archived        bool        `json:"archived" yard:"40"`
	Disabled        bool        `json:"disabled" yard:"41"`
	OpenIssuesCount int64       `json:"open_issues_count" yard:"42"`
	License         *License    `json:"license" yard:"43"`
	Forks           int64       `json:"forks" yard:"44"`
	OpenIssues      int64       `json:"open_issues" yard:"45"`
	Watchers        int64       `json:"watchers" yard:"46"`
	DefaultBranch   string      `json:"default_branch" yard:"47"`
	Permissions     Permissions `json:"permissions" yard:"48"`
}

// Owner is part of a Repo.
type Owner struct {
	Login        string `json:"login" yard:"1"`
	ID           int64  `json:"id" yard:"2"`
	NodeID       string `json:"node_id" yard:"3"`
	AvatarURL    string `json:"avatar_url" yard:"4"`
	GravatarID   string `json:"gravatar_id" yard:"5"`
	URL          string `json:"url" yard:"6"`
	HTMLURL      string `json:"html_url" yard:"7"`
	FollowersURL string `json:"followers_url" yard:"8"`
}

// License is part of a Repo.
type License struct {
	Key    string  `json:"key" yard:"1"`
	Name   string  `json:"name" yard:"2"`
	SPDXID string  `json:"spdx_id" yard:"3"`
	URL    *string `json:"url" yard:"4"`
	NodeID string  `json:"node_id" yard:"5"`
}

// Permissions is part of a Repo.
type Permissions struct {
	Admin bool `json:"admin" yard:"1"`
	Push  bool `json:"push" yard:"2"`
	Pull  bool `json:"pull" yard:"3"`
}

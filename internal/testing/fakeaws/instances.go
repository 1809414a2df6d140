package fakeaws

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"

	"github.com/samber/lo"
)

type instance struct {
	id, instanceType, zone, market, userData string
	tags                                     map[string]string
	// state moves from pending to running once it has been seen.
	state string
}

// AddForeignInstance adds an instance that another tool launched, with the given tags.
func (s *Server) AddForeignInstance(id string, tags map[string]string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.instances = append(s.instances, &instance{id: id, tags: tags, state: "running"})
}

// Instances returns the IDs of the instances that are not terminated.
func (s *Server) Instances() (ids []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, i := range s.instances {
		if i.state != "terminated" {
			ids = append(ids, i.id)
		}
	}
	return ids
}

// FleetFailure is a reply that launches nothing, and gives one reason.
func FleetFailure(code, message string) Reply {
	return success(wrap("errorSet", wrap("item", element("errorCode", code), element("errorMessage", message))))
}

// choice is one of a fleet's overrides.
type choice struct {
	instanceType, subnet string
	// xml is how a reply names it.
	xml string
}

func choicesOf(fleet Call) []choice {
	return lo.Map(fleet.items("LaunchTemplateConfigs.1.Overrides", "SubnetId"), func(prefix string, _ int) choice {
		return choice{
			instanceType: fleet.Get(prefix + ".InstanceType"),
			subnet:       fleet.Get(prefix + ".SubnetId"),
			xml:          wrap("launchTemplateAndOverrides", wrap("overrides", echo(fleet.Values, prefix))),
		}
	})
}

// createFleet launches what it can with the first choice. If that is too few, it gives a reason for every choice.
func (s *Server) createFleet(call Call, t *template, number int) Reply {
	version := t.versions[number-1]
	if code, message := s.refuseFleet(call, version); code != "" {
		return FleetFailure(code, message)
	}

	wanted, _ := strconv.Atoi(call.Get("TargetCapacitySpecification.TotalTargetCapacity"))
	market := call.Get("TargetCapacitySpecification.DefaultTargetCapacityType")
	count := s.takeCapacity(market, wanted)

	tags := version.Tags("LaunchTemplateData.TagSpecification", "instance")
	maps.Copy(tags, call.Tags("TagSpecification", "instance"))
	tags["aws:ec2launchtemplate:id"] = t.id
	tags["aws:ec2launchtemplate:version"] = strconv.Itoa(number)

	choices := choicesOf(call)
	var launched, failures string
	for range count {
		first := choices[0]
		id := fmt.Sprintf("i-%017x", len(s.instances)+1)
		s.instances = append(s.instances, &instance{
			id: id, instanceType: first.instanceType, zone: zoneOf(first.subnet), market: market,
			userData: version.Get("LaunchTemplateData.UserData"), tags: tags, state: "pending",
		})
		launched += wrap("item", first.xml, element("instanceType", first.instanceType), wrap("instanceIds", element("item", id)))
	}

	if count < wanted {
		reason := element("errorCode", "InsufficientInstanceCapacity") + element("errorMessage", "There is not enough capacity.")
		for _, failed := range choices {
			failures += wrap("item", failed.xml, reason)
		}
	}
	return success(wrap("fleetInstanceSet", launched), wrap("errorSet", failures))
}

func (s *Server) takeCapacity(market string, wanted int) (taken int) {
	left, isLimited := s.Capacity[market]
	if !isLimited {
		return wanted
	}

	taken = min(wanted, left)
	s.Capacity[market] -= taken
	return taken
}

func (s *Server) describeInstances(call Call) Reply {
	var items []string
	for _, i := range s.instances {
		fields := lo.Assign(tagFields(i.tags), map[string]string{"instance-id": i.id, "instance-state-name": i.state})
		isAskedFor := !call.Has("InstanceId.1") || call.Get("InstanceId.1") == i.id
		if !isAskedFor || !matches(call, fields) {
			continue
		}

		items = append(items, wrap("instancesSet", wrap("item", i.xml())))
		if i.state == "pending" {
			i.state = "running"
		}
	}
	return s.page(call, "reservationSet", items)
}

func (i *instance) xml() string {
	return element("instanceId", i.id) +
		element("instanceType", i.instanceType) +
		element("instanceLifecycle", i.market) +
		wrap("placement", element("availabilityZone", i.zone)) +
		wrap("instanceState", element("name", i.state)) +
		tagSet(i.tags)
}

func (s *Server) instanceUserData(call Call) Reply {
	for _, i := range s.instances {
		if i.id == call.Get("InstanceId") {
			return success(wrap("userData", element("value", i.userData)))
		}
	}
	return Failure(http.StatusBadRequest, "InvalidInstanceID.NotFound", "There is no such instance")
}

func (s *Server) terminate(call Call) Reply {
	for _, i := range s.instances {
		if slices.Contains(call.List("InstanceId"), i.id) {
			i.state = "terminated"
		}
	}
	return success()
}

// SetCapacity changes an entry of Capacity while the server is in use.
func (s *Server) SetCapacity(key string, count int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.Capacity[key] = count
}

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

func override(call Call, n int) (instanceType, subnet, xml string) {
	prefix := fmt.Sprint("LaunchTemplateConfigs.1.Overrides.", n)
	return call.Get(prefix + ".InstanceType"), call.Get(prefix + ".SubnetId"),
		wrap("launchTemplateAndOverrides", wrap("overrides", echo(call.Values, prefix)))
}

func (s *Server) createFleet(call Call, t *template, number int) Reply {
	version := t.versions[number-1]
	if code, message := s.refuseFleet(call, version); code != "" {
		return FleetFailure(code, message)
	}
	wanted, _ := strconv.Atoi(call.Get("TargetCapacitySpecification.TotalTargetCapacity"))
	market, count := call.Get("TargetCapacitySpecification.DefaultTargetCapacityType"), wanted
	if left, limited := s.Capacity[market]; limited {
		count = min(wanted, left)
		s.Capacity[market] -= count
	}
	tags := version.Tags("LaunchTemplateData.TagSpecification", "instance")
	maps.Copy(tags, call.Tags("TagSpecification", "instance"))
	tags["aws:ec2launchtemplate:id"], tags["aws:ec2launchtemplate:version"] = t.id, strconv.Itoa(number)
	instanceType, subnet, chosen := override(call, 1)
	var launched, failures string
	for range count {
		id := fmt.Sprintf("i-%017x", len(s.instances)+1)
		s.instances = append(s.instances, &instance{
			id, instanceType, zoneOf(subnet), market, version.Get("LaunchTemplateData.UserData"), tags, "pending",
		})
		launched += wrap("item", chosen, element("instanceType", instanceType), wrap("instanceIds", element("item", id)))
	}
	for n := 1; count < wanted && call.Has(fmt.Sprintf("LaunchTemplateConfigs.1.Overrides.%d.SubnetId", n)); n++ {
		_, _, failed := override(call, n)
		failures += wrap("item", failed, element("errorCode", "InsufficientInstanceCapacity"),
			element("errorMessage", "There is not enough capacity."))
	}
	return success(wrap("fleetInstanceSet", launched), wrap("errorSet", failures))
}

func (s *Server) describeInstances(call Call) Reply {
	var items []string
	for _, i := range s.instances {
		if !matches(call, lo.Assign(tagFields(i.tags), map[string]string{"instance-id": i.id, "instance-state-name": i.state})) ||
			(call.Has("InstanceId.1") && call.Get("InstanceId.1") != i.id) {
			continue
		}
		items = append(items, wrap("instancesSet",
			wrap("item", element("instanceId", i.id), element("instanceType", i.instanceType), element("instanceLifecycle", i.market),
				wrap("placement", element("availabilityZone", i.zone)), wrap("instanceState", element("name", i.state)), tagSet(i.tags))))
		if i.state == "pending" {
			i.state = "running"
		}
	}
	return s.page(call, "reservationSet", items)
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
